package preview

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/i18n"
	"berth/internal/kinds"
)

// followWorkloadRef gives the change as it reaches the Argo Rollout that takes its template from the edited object.
// Such an object usually has no pods of its own, so that its edit would seem harmless.
func (p *previewer) followWorkloadRef(tc *templateChange) *templateChange {
	if !tc.object.before.Kind.CanBeWorkloadRef() || len(tc.before.Labels) == 0 {
		return tc
	}
	var referring []*objectChange
	for _, name := range p.rolloutsLabelled(tc.Namespace, tc.before.Labels) {
		rollout := p.argoRollout(name)
		if rollout == nil {
			tc.Uncertain = append(tc.Uncertain, i18n.T("an Argo Rollout that may take its template from here, and that you may not read"))
		} else if before := rollout.WithTemplateOf(tc.object.before); before != nil {
			referring = append(referring, (&objectChange{before: before, applied: tc.object.applied}).to(rollout.WithTemplateOf(tc.object.after)))
		}
	}
	if len(referring) == 0 {
		return tc
	}
	if len(referring) > 1 || len(tc.own) > 0 {
		tc.Uncertain = append(tc.Uncertain, i18n.T("the Argo Rollouts that take their template from here, and roll out at the same time"))
		return tc
	}
	followed := referring[0].template(kinds.DefaultTemplate)
	// Edits and fixes are still those of the edited object.
	edited := *tc.object
	edited.progress = followed.object.progress
	followed.object, followed.name, followed.edited, followed.own = &edited, tc.name, tc.edited, followed.Pods(p.snapshot)
	followed.Uncertain = append(followed.Uncertain, tc.Uncertain...)
	followed.note(i18n.T("the Argo Rollout %s takes its template from here, so this preview is of its pods", followed.Name))
	return followed
}

// rolloutsLabelled names the Argo Rollouts that have pods with these labels.
func (p *previewer) rolloutsLabelled(namespace string, podLabels labels.Set) []string {
	var names []string
	for members := range p.snapshot.Matching(namespace, labels.SelectorFromValidatedSet(podLabels)) {
		owner, _ := members.Class.Owner.Parent(members.Class.Labels)
		if owner.Group == kinds.ArgoRollout.Group && owner.Kind == kinds.ArgoRollout.Kind && !slices.Contains(names, owner.Name) {
			names = append(names, owner.Name)
		}
	}
	slices.Sort(names)
	return names
}
