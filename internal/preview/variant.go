package preview

import (
	"berth/internal/kinds"
	"berth/internal/scheduling/admission"
)

// vary gives the change from where another begins to a further state of its object, or nil if that cannot be read.
// With restart, every pod is replaced even if the template stays. There is no dry run: admission is taken to do
// to this Pod what it does to the other's.
func (p *previewer) vary(tc *templateChange, object *kinds.Object, restart bool) *templateChange {
	v := p.read(tc.object.to(object), tc.name, true)
	if v.unreadable != nil {
		return nil
	}
	v.Before.Pod, v.Restarts, v.DeletesStuckPods = tc.Before.Pod, v.Restarts || restart, tc.DeletesStuckPods
	if object.Kind.Class == kinds.Pod && !tc.object.creates {
		if v.After.Pod, _ = livePod(object); v.After.Pod == nil {
			return nil
		}
		return v
	}
	foreseen, foreseenRefusal := p.admission.Admit(tc.PodFromTemplate(tc.after, tc.After.Pod.Labels.Get(tc.RevisionLabel)), nil)
	revision, reverts := nextRevision, sameTemplate(v.after, tc.before)
	switch {
	case restart && tc.After.Pod.Labels.Get(tc.RevisionLabel) == nextRevision:
		revision = laterRevision
	case restart:
	case reverts:
		revision = tc.Before.Pod.Labels.Get(tc.RevisionLabel)
	case tc.revisions != nil:
		revision = tc.revisions.nameOf(v.after, nextRevision)
	}
	pod, refusal := p.admission.Admit(v.PodFromTemplate(v.after, revision), admission.NewDelta(tc.After.Pod, tc.Incoming(foreseen)))
	// A refusal that only the API server gave holds until the template is as it was.
	unforeseen := tc.Refused && foreseenRefusal.IsZero() && (!reverts || sameTemplate(tc.before, tc.after))
	v.After.Pod, v.Refused, v.Uncertain = v.Incoming(pod), unforeseen || !refusal.IsZero() && object.KnowsController(), tc.Uncertain
	return v
}
