package rename

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/k8s"
	"berth/internal/karmada"
	"berth/internal/kinds"
	"berth/internal/problem"
)

// blockerReasons are the blockers that are not a Conflict.
var blockerReasons = map[problem.Code]problem.Reason{problem.PullMode: problem.Unsupported, problem.LacksRights: problem.Forbidden}

func unfinishedBlocker(other *journal) problem.Warning {
	if other.RollingBack {
		return problem.Warn(problem.Unfinished, "The rollback of renaming %s to %s is unfinished. Finish it first.", other.From, other.To)
	}
	return problem.Warn(problem.Unfinished, "The rename of %s to %s is unfinished, and a control plane has one at a time. Finish it or roll it back first.", other.From, other.To)
}

func (s *survey) checkMember(ctx context.Context) error {
	old, to := s.old, s.journal.To
	s.mention(karmada.ObjectOf(old.Raw), "metadata.name")
	s.mention(coreObject("Namespace", "", karmada.ExecutionSpace(old.Name)), "metadata.name")
	if old.Spec.SyncMode != karmada.Push || old.Spec.SecretRef == nil {
		s.block(problem.Warn(problem.PullMode, "%s is a pull-mode member: its agent cannot be stopped from the control plane. Rename it by hand, as docs/karmada.md describes.", old.Name))
	}
	if !old.Ready() || old.DeletionTimestamp != nil {
		s.block(problem.Warn(problem.NotReady, "%s is not Ready.", old.Name))
	}
	if old.Labels["resourcetemplate.karmada.io/deletion-protected"] == "Always" {
		s.block(problem.Warn(problem.DeletionProtected, "%s is protected from deletion by a label. Remove the label for the time of the rename.", old.Name))
	}
	for _, other := range s.clusters {
		if other != old && other.Spec.ID != "" && other.Spec.ID == old.Spec.ID {
			s.block(problem.Warn(problem.SameCluster, "%s and %s are the same cluster, and write over each other.", old.Name, other.Name))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(old.Labels)) {
		if old.Labels[key] == old.Name {
			s.warn(problem.Warn(problem.LabelKept, "The label %s=%s is copied as it is, because policies may select by it.", key, old.Name))
		}
	}
	s.checkManager(old.Raw)
	if karmada.Find(s.clusters, to) != nil {
		s.block(problem.Warn(problem.NameTaken, "There is a member named %s already.", to))
		return nil
	}
	return s.requireAbsent(ctx, corev1.SchemeGroupVersion.WithResource("namespaces"), coreObject("Namespace", "", karmada.ExecutionSpace(to)))
}

func coreObject(kind, namespace, name string) karmada.Object {
	return karmada.Object{Group: kinds.CoreGroup, Version: "v1", Kind: kind, Namespace: namespace, Name: name}
}

func (s *survey) requireAbsent(ctx context.Context, resource schema.GroupVersionResource, object karmada.Object) error {
	_, err := s.client.Resource(resource).Namespace(object.Namespace).Get(ctx, object.Name, metav1.GetOptions{})
	if err == nil {
		s.block(problem.Warn(problem.NameTaken, "%s exists already, and the new name needs it.", object))
	}
	return ignoreNotFound(err)
}

func (s *survey) checkSecrets(ctx context.Context) (err error) {
	if s.journal.Secrets, err = s.credentials(ctx, s.old, s.journal.To); err != nil {
		return err
	}
	for _, field := range slices.Sorted(maps.Keys(s.journal.Secrets)) {
		c := s.journal.Secrets[field]
		if c.Copy == "" {
			continue
		}
		s.mention(coreObject("Secret", c.Namespace, c.Name), "metadata.name", "metadata.ownerReferences")
		if err := s.requireAbsent(ctx, secrets, coreObject("Secret", c.Namespace, c.Copy)); err != nil {
			return err
		}
	}
	return nil
}

// checkRights asks about the writes that are not tried, so that none is refused half way through.
func (s *survey) checkRights(ctx context.Context) error {
	var needed []k8s.Access
	need := func(resource schema.GroupVersionResource, namespace string, verbs ...string) {
		for _, verb := range verbs {
			needed = append(needed, k8s.Access{Verb: verb, Group: resource.Group, Resource: resource.Resource, Namespace: namespace})
		}
	}
	need(karmada.Clusters, "", "get", "create", "update", "delete")
	need(karmada.ResourceBindings, "", "get", "update")
	need(karmada.ClusterResourceBindings, "", "get", "update")
	need(karmada.Works, "", "list", "get", "update")
	need(secrets, s.journal.Secrets[secretRef].Namespace, "get", "create", "update", "delete")
	need(configMaps, recordNamespace, "create", "update", "delete")
	need(leases, recordNamespace, "get", "create", "update", "delete")
	for _, access := range needed {
		if allowed, err := s.cluster.Can(ctx, s.caller, access); err != nil {
			return err
		} else if !allowed {
			s.block(problem.Warn(problem.LacksRights, "A rename needs the right %q on %s, which you lack.", access.Verb, access.Resource))
		}
	}
	return nil
}

func (s *survey) checkBindings(ctx context.Context) error {
	return s.eachBinding(ctx, func(b *karmada.Binding) error {
		fields := append(bindingFields.naming(b.Raw.Object, s.old.Name), at("spec.requiredBy[].clusters[].name").naming(b.Raw.Object, s.old.Name)...)
		if len(fields) > 0 {
			s.mention(karmada.ObjectOf(b.Raw), fields...)
		}
		if blocker := bindingBlocker(b, s.old.Name); blocker != nil {
			s.block(*blocker)
		}
		return nil
	})
}

// bindingBlocker finds what would let Karmada move a template on or off the member in spite of the suspension.
func bindingBlocker(b *karmada.Binding, member string) *problem.Warning {
	placed, evicted := karmada.Lists(b.Spec.Clusters, member), false
	for _, task := range b.Spec.GracefulEvictionTasks {
		evicted = evicted || placed || task.FromCluster == member
	}
	switch {
	case evicted:
		return new(problem.Warn(problem.Evicting, "%s is being moved between members. Wait until that is over.", b.Template()))
	case placed && meta.IsStatusConditionFalse(b.Status.Conditions, "Scheduled"):
		return new(problem.Warn(problem.Unschedulable, "Karmada cannot schedule %s, and its retries could take it off the member during the rename. Make it schedulable first or, if it is by now, have it rescheduled.", b.Template()))
	case placed && b.Spec.Failover.Application != nil:
		return new(problem.Warn(problem.Failover, "%s has application failover, which could move it during the rename. Turn that off in its policy first.", b.Template()))
	}
	return nil
}

func (s *survey) checkWorks(ctx context.Context) error {
	works, err := s.client.Works(ctx, s.old.Name)
	for _, work := range works {
		s.mention(karmada.ObjectOf(work.Raw), "metadata.namespace")
		switch object := work.Object(); {
		case object.Group == "multicluster.x-k8s.io" || object.Kind == "EndpointSlice" && work.Labels["multiclusterservice.karmada.io/permanent-id"] != "":
			s.block(serviceBlocker(object))
		case work.DeletionTimestamp != nil:
			s.block(problem.Warn(problem.WorkPending, "%s is being deleted from the member. Wait until it is gone.", object))
		case work.Spec.SuspendDispatching:
			s.warn(note{Code: problem.DispatchSuspended, Object: object.String()}.warning())
		case !work.Applied():
			s.block(problem.Warn(problem.WorkPending, "%s has not been applied to the member. Wait for it, or mend it.", object))
		}
	}
	return err
}
