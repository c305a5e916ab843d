package rename

import (
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/karmada"
	"berth/internal/managers"
	"berth/internal/problem"
)

// A survey gathers the plan of a rename that has not begun.
type survey struct {
	*Renamer
	request  Request
	old      *karmada.Cluster
	clusters []*karmada.Cluster
	journal  *journal
	plan     *Rename
}

// survey takes the journal of another unfinished rename, if there is one.
func (r *Renamer) survey(ctx context.Context, from string, request Request, other *journal) (*Rename, *journal, error) {
	clusters, err := r.client.Clusters(ctx)
	if err != nil {
		return nil, nil, err
	}
	if other != nil {
		plan := (&journal{From: from, To: request.To, Step: firstStep}).describe(Planned)
		plan.Blockers = append(plan.Blockers, unfinishedBlocker(other))
		return plan, nil, nil
	}
	if done := finished(clusters, from); done != nil && done.To == request.To {
		return done, nil, nil
	}
	old := karmada.Find(clusters, from)
	if old == nil {
		return nil, nil, &problem.Error{Reason: problem.NotFound, Msg: karmada.NoSuchMember(clusters, from)}
	}
	j := &journal{Format: journalFormat, From: from, To: request.To, Step: firstStep, OldUID: old.UID, Labels: old.Labels}
	s := &survey{Renamer: r, request: request, old: old, clusters: clusters, journal: j, plan: j.describe(Planned)}
	j.User, j.Started = r.caller.Name(), time.Now().UTC().Truncate(time.Second)
	return s.plan, j, inOrder(ctx, s.checkMember, s.checkSecrets, s.checkRights, s.checkSites, s.checkBindings, s.checkWorks, s.checkTaintPolicies, s.checkServices)
}

func (s *survey) block(blocker problem.Warning) { s.plan.Blockers = append(s.plan.Blockers, blocker) }

func (s *survey) warn(warning problem.Warning) { s.plan.Warnings = append(s.plan.Warnings, warning) }

// mention records that an object names the member.
func (s *survey) mention(object karmada.Object, fields ...string) {
	s.plan.Mentions = append(s.plan.Mentions, Mention{Object: object, Fields: fields})
}

// checkSites lists the policies, quotas and roles that name the member, and tries the write to each.
func (s *survey) checkSites(ctx context.Context) error {
	for _, site := range merged(allSites()) {
		objects, err := s.list(ctx, site.resource)
		if err != nil {
			return err
		}
		for _, object := range objects {
			if len(site.find.naming(object.Object, s.journal.To)) > 0 {
				s.block(problem.Warn(problem.NameInUse, "%s names %s already, and would begin to apply to this member. Take the name out first.", karmada.ObjectOf(object), s.journal.To))
			}
			if fields := site.find.naming(object.Object, s.old.Name); len(fields) > 0 {
				s.mention(karmada.ObjectOf(object), fields...)
				s.checkManager(object)
				if err := s.tryWrite(ctx, site, object); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// merged joins the sites of each resource, so that an object is listed once.
func merged(sites []site) (joined []site) {
	for _, s := range sites {
		i := slices.IndexFunc(joined, func(other site) bool { return other.resource == s.resource })
		if i < 0 {
			joined = append(joined, s)
			continue
		}
		first := joined[i].find
		joined[i].find = func(object map[string]any) []field { return append(first(object), s.find(object)...) }
	}
	return joined
}

// tryWrite finds out now what a webhook, or the rule against escalation in RBAC, would say half way through.
func (s *survey) tryWrite(ctx context.Context, site site, object *unstructured.Unstructured) error {
	edited := object.DeepCopy()
	site.edit(instead(s.old.Name, s.journal.To))(edited)
	_, err := s.client.Resource(site.resource).Namespace(object.GetNamespace()).Update(ctx, edited, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
	switch {
	case err == nil, apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return nil
	case transient(err):
		return err
	}
	s.block(problem.Warn(problem.WriteRefused, "%s cannot be rewritten (%s).", karmada.ObjectOf(object), err.Error()))
	return nil
}

func (s *survey) checkManager(object *unstructured.Unstructured) {
	manager := managers.Of(object)
	if manager == nil {
		return
	}
	syncs := slices.Contains([]managers.Tool{managers.ArgoCD, managers.Flux, managers.Fleet}, manager.Tool) && manager.Reverts != managers.No
	if syncs && !s.request.GitOpsSuspended {
		s.block(problem.Warn(problem.GitOps, "%s manages %s and would put the old name back, which deletes what is placed on the member. Suspend it until Git has the new name, and say so with gitOpsSuspended.", string(manager.Tool), karmada.ObjectOf(object)))
		return
	}
	s.warn(problem.Warn(problem.ManagedElsewhere, "%s is managed elsewhere (%s). Put the new name in its source before that is applied again.",
		karmada.ObjectOf(object), strings.TrimSpace(string(manager.Tool)+" "+manager.Name)))
}
