package editor

import (
	"cmp"
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/karmada"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/placement"
	"berth/internal/problem"
)

// The bounds of a preview's lists of names.
const (
	DefaultLimit = 200
	MaxLimit     = 10_000
)

// CheckLimit refuses a limit that is out of those bounds.
func CheckLimit(limit int) error {
	if limit < 0 || limit > MaxLimit {
		return problem.InField(problem.BadRequest, "limit", "must be from 0 to %d", MaxLimit)
	}
	return nil
}

// PreviewOptions are the terms of one preview.
type PreviewOptions struct {
	// Template picks the pod template to place, where the edits do not.
	Template string
	Basis    string
	// After is a resource version that the object must be no older than.
	After string
	// Quick leaves out the dry runs.
	Quick bool
	Limit int
}

// An Outlook is what a write would answer, and what it would do to where pods run. For a Karmada policy, the
// names gained, lost and kept are those of members, and members has the rest.
type Outlook struct {
	Result
	placement.Preview
	// The pod template that was placed. Others that the edits change add only their warnings.
	Template string          `json:"template,omitzero"`
	Members  *karmada.Impact `json:"members,omitzero"`
	// What the edits do to each row of the sections that they touch.
	Draft []patch.DraftRow `json:"draft" validate:"required"`
} // @name Outlook

// A preview is one request for an Outlook.
type preview struct {
	*subject
	editor  *Editor
	site    *inventory.Site
	options PreviewOptions
	// whole is the object untrimmed. The dry run starts from it, so that both sides of its plan can make a Pod.
	whole *k8s.Object
}

// Preview works out edits and writes nothing. With no edits it explains the present.
func (e *Editor) Preview(ctx context.Context, caller k8s.Caller, target Target, edits []patch.Edit, options PreviewOptions) (*Outlook, error) {
	if err := CheckLimit(options.Limit); err != nil {
		return nil, err
	}
	if err := patch.CheckEdits(edits); err != nil {
		return nil, err
	}
	s, err := e.locate(ctx, caller, target)
	if err != nil {
		return nil, err
	}
	ctx, done := s.cluster.UntilLost(ctx)
	defer done()
	p := &preview{subject: s, editor: e, site: e.Site(s.cluster, caller), options: options}
	plan, err := p.plan(ctx, edits)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	outlook, err := p.outlook(ctx, plan, edits)
	if err := cmp.Or(context.Cause(ctx), err, p.site.Outage()); err != nil {
		return nil, err
	}
	outlook.Draft, err = patch.DraftRows(plan.Before, edits)
	return outlook, err
}

func (p *preview) outlook(ctx context.Context, plan *patch.Plan, edits []patch.Edit) (*Outlook, error) {
	tried := p.startDryRun(ctx, plan, edits)
	switch plan.Before.Kind.Class {
	case kinds.Node:
		return p.ofNode(ctx, tried)
	case kinds.Policy:
		return p.ofPolicy(ctx, tried)
	case kinds.Workload, kinds.Pod:
	}
	return p.ofWorkload(ctx, plan, tried)
}

// Site is a cluster's nodes and pods as a caller may know them, with the pools declared for it.
func (e *Editor) Site(cluster *k8s.Cluster, caller k8s.Caller) *inventory.Site {
	site := &inventory.Site{Cluster: cluster, Caller: caller}
	if e.Pools != nil {
		site.Declared = e.Pools(cluster.Name())
	}
	return site
}

// plan applies the edits to the whole object. Like a write, it refuses only on a live read.
func (p *preview) plan(ctx context.Context, edits []patch.Edit) (*patch.Plan, error) {
	apply := func(snapshot *k8s.Object) (*patch.Plan, error) {
		p.whole = snapshot
		return applyOnBasis(p.options.Basis, p.inspect(snapshot), edits)
	}
	snapshot, live, err := p.cluster.Read(ctx, p.caller, p.ref, p.options.After)
	if err != nil {
		return nil, err
	}
	wholes, key := wholeObjectsOf(p.cluster), wholeKey{p.ref.Resource, snapshot.UID}
	if whole, found := wholes.Get(key); !live && found && whole.ResourceVersion == snapshot.ResourceVersion {
		if plan, err := apply(whole); err == nil {
			return plan, nil
		}
	}
	if !live {
		if snapshot, err = p.cluster.Get(ctx, p.caller, p.ref); err != nil {
			return nil, err
		}
		wholes.Add(wholeKey{p.ref.Resource, snapshot.UID}, snapshot)
	}
	return apply(snapshot)
}

// A wholeKey has the resource because an object reads differently in each version of its API.
type wholeKey struct {
	resource k8s.Resource
	uid      string
}

// wholeObjectsOf keeps the objects last previewed. The cache has them trimmed, and a Pod
// cannot be made of that.
func wholeObjectsOf(c *k8s.Cluster) *lru.Cache[wholeKey, *k8s.Object] {
	return k8s.Attached(c, func(*k8s.Cluster) *lru.Cache[wholeKey, *k8s.Object] {
		recent, _ := lru.New[wholeKey, *k8s.Object](64) // fails only for a size below 1
		return recent
	})
}
