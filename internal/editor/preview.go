package editor

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/async"
	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/karmada"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/source/live"
)

// PreviewOptions are the terms of one preview.
type PreviewOptions struct {
	// Template picks the pod template to place, where the edits do not.
	Template string
	Basis    string
	// After is a resource version that the object must be no older than.
	After string
	// Quick leaves out the dry runs.
	Quick bool
	// DeleteStuckPods is as for a write.
	DeleteStuckPods bool
	Limit           int
}

// A PreviewResult is what a write would answer, and what it would do to where pods run. For a Karmada policy, the
// names gained, lost and kept are those of members, and members has the rest.
type PreviewResult struct {
	Result
	preview.Preview
	// The pod template that was placed. Others that the edits change add only their warnings.
	Template string          `json:"template,omitzero"`
	Members  *karmada.Impact `json:"members,omitzero"`
	// What the edits do to each row of the sections that they touch.
	Draft []patch.DraftRow `json:"draft" validate:"required"`
} // @name Outlook

// A previewRequest reads the object and dry-runs the edits, and leaves the rest to package preview.
type previewRequest struct {
	*subject
	editor  *Editor
	source  *live.Source
	edits   []patch.Edit
	options PreviewOptions
	// whole is the object untrimmed. The dry run starts from it, so that both sides of its plan can make a Pod.
	whole *k8s.Object
}

// Preview works out edits and writes nothing. With no edits it explains the present.
func (e *Editor) Preview(ctx context.Context, caller k8s.Caller, target Target, edits []patch.Edit, options PreviewOptions) (*PreviewResult, error) {
	if err := cmp.Or(preview.CheckLimit(options.Limit), patch.CheckEdits(edits)); err != nil {
		return nil, err
	}
	s, err := e.locate(ctx, caller, target)
	if err != nil {
		return nil, err
	}
	ctx, done := s.cluster.UntilLost(ctx)
	defer done()
	p := &previewRequest{subject: s, editor: e, source: e.Source(s.cluster, caller), edits: edits, options: options}
	result, err := p.run(ctx)
	if err := cmp.Or(context.Cause(ctx), err, p.source.Outage()); err != nil {
		return nil, err
	}
	return result, nil
}

func (p *previewRequest) run(ctx context.Context) (*PreviewResult, error) {
	plan, trimmed, err := p.plan(ctx)
	if err != nil {
		return nil, err
	}
	var written *Result
	dryRun := async.Start(func() (outcome preview.DryRun, err error) {
		if written, outcome.Skipped, err = p.dryRun(ctx, plan); err == nil {
			outcome.Before, outcome.Stored = written.Plan.Before, written.Stored
		}
		return outcome, err
	})
	answer, err := preview.Ask(ctx, p.source, preview.Question{
		Plan: plan, DryRun: dryRun, Template: p.options.Template, Quick: p.options.Quick, Trimmed: trimmed, Limit: p.options.Limit,
		DeleteStuckPods: p.options.DeleteStuckPods,
	})
	if err != nil {
		return nil, err
	}
	result := &PreviewResult{Result: *written, Preview: answer.Preview, Template: answer.Template, Members: answer.Members}
	for _, warning := range answer.Warnings {
		// A policy's dry run has been through the guard, and has its warnings already.
		if answer.Members == nil || !slices.ContainsFunc(result.Warnings, func(w problem.Warning) bool { return w.Code == warning.Code }) {
			result.Warnings = append(result.Warnings, warning)
		}
	}
	verdict, err := p.verdict(ctx, preview.Change{Before: plan.Before, After: plan.After, Whole: !trimmed, DeleteStuckPods: p.options.DeleteStuckPods}, answer)
	if err != nil {
		return nil, err
	}
	if result.take(verdict); p.options.DeleteStuckPods {
		result.StuckPods = (&write{subject: p.subject, editor: p.editor, options: Options{DryRun: true}}).deleteStuckPods(ctx, verdict)
	}
	if result.NeedsConfirmation && len(verdict.Confirmation.Preempted) > len(result.Preempted) {
		// It has asked about each victim's namespace.
		result.Preempted = verdict.Confirmation.Preempted[:min(len(verdict.Confirmation.Preempted), p.options.Limit)]
	}
	result.Draft, err = patch.DraftRows(plan.Before, p.edits)
	return result, err
}

// verdict is the one that the write would get.
func (p *previewRequest) verdict(ctx context.Context, change preview.Change, answer *preview.Result) (*Verdict, error) {
	g := guard{key: p.editor.Key, cluster: p.cluster.Name(), source: p.source}
	if answer.Members != nil {
		return g.ofPolicy(change, answer.Members), nil
	}
	forecast := preview.Verdict{Warnings: answer.Warnings, Loss: answer.Loss, Unknown: answer.Unknown}
	// A write makes no dry run of a Pod, so it may not know what admission has shown here.
	admitted := slices.ContainsFunc(answer.Warnings, func(w problem.Warning) bool { return w.Code == problem.PodRejected || w.Code == problem.Mutated })
	if !p.options.Quick && change.Before.Kind.Class != kinds.Node && (admitted || answer.Loss.NeedsConfirmation()) {
		forecast = preview.Judge(ctx, p.source, change)
	}
	return g.settle(ctx, change, forecast)
}

// dryRun gives the Result of the edits, and why the cluster was not asked for it, if it could not be.
func (p *previewRequest) dryRun(ctx context.Context, plan *patch.Plan) (result *Result, skipped i18n.Text, err error) {
	switch {
	case len(plan.Changes) == 0 || p.options.Quick:
	case p.cluster.FromFiles():
		skipped = noAPIServer()
	default:
		w := &write{subject: p.subject, editor: p.editor, options: Options{DryRun: true, NoForecast: true, Basis: p.options.Basis}, whole: true}
		w.planner = func(object *kinds.Object) (*patch.Plan, error) { return patch.Apply(object, p.edits) }
		if result, err = w.runFrom(ctx, p.whole, false); !k8s.LacksRight(err) {
			return result, skipped, err
		}
		skipped = i18n.T("the dry run of the edit is skipped, because you may not patch this object")
	}
	result, err = newResult(plan, plan.After, nil)
	return result, skipped, err
}

// plan applies the edits to the object. Like a write, it refuses only on a live read.
func (p *previewRequest) plan(ctx context.Context) (plan *patch.Plan, trimmed bool, err error) {
	snapshot, live, err := p.cluster.Read(ctx, p.caller, p.ref, p.options.After)
	if err != nil {
		return nil, false, err
	}
	if !live {
		if object, trimmed := p.fromMemory(snapshot); object != nil {
			if plan, err := applyOnBasis(p.options.Basis, object, p.edits); err == nil {
				return plan, trimmed, nil
			}
		}
		if snapshot, err = p.source.Get(ctx, p.ref); err != nil {
			return nil, false, err
		}
	}
	p.whole = snapshot
	plan, err = applyOnBasis(p.options.Basis, p.inspect(snapshot), p.edits)
	return plan, false, err
}

// fromMemory gives a cached object in a form that will do for this preview, or nil if it must be read whole.
func (p *previewRequest) fromMemory(cached *k8s.Object) (object *kinds.Object, trimmed bool) {
	p.whole = p.source.Whole(p.ref, cached)
	if p.whole != nil && p.whole.ResourceVersion == cached.ResourceVersion {
		return p.inspect(p.whole), false
	}
	if !p.options.Quick {
		return nil, false
	}
	if object = p.inspect(cached); !preview.NeedsRevisions(object) {
		return object, true
	}
	if p.whole == nil {
		return nil, false
	}
	// During a rollout the status changes with each pod. The rest stands for as long as the generation does.
	whole, current := unstructured.Unstructured{Object: p.whole.Content()}, unstructured.Unstructured{Object: object.Content}
	if generation := whole.GetGeneration(); generation == 0 || generation != current.GetGeneration() {
		return nil, false
	}
	whole.Object["metadata"], whole.Object["status"] = current.Object["metadata"], current.Object["status"]
	return p.catalogue.Inspect(p.ref.GroupVersionKind(), whole.Object).WithParent(p.parent.content), false
}
