package rename

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/karmada"
	"berth/internal/problem"
)

const firstStep = "check"

func renameSteps(from, to string) []step {
	const reversible, final = true, false
	return []step{
		{firstStep, i18n.T("Check the member and open the journal"), func(*run, context.Context) error { return nil }, reversible},
		{"freeze", i18n.T("Suspend scheduling"), (*run).freezeEarly, reversible},
		{"addName", i18n.T("Add %s beside %s in overrides and access rules", to, from), (*run).addName, reversible},
		{"copySecrets", i18n.T("Copy the member's credentials"), (*run).copySecrets, reversible},
		{"fence", i18n.T("Cut %s off from the member", from), (*run).fenceOld, reversible},
		{"create", i18n.T("Register the member as %s", to), (*run).createNew, reversible},
		{"recheck", i18n.T("Check again for what changed meanwhile"), (*run).recheck, reversible},
		{"policies", i18n.T("Put %s in policies and quotas", to), (*run).switchPolicies, final},
		{"bindings", i18n.T("Hand what is placed on %s over to %s", from, to), (*run).handOver, final},
		{"verify", i18n.T("Verify that %s has adopted everything", to), (*run).verify, final},
		{"remove", i18n.T("Remove %s", from), (*run).removeOld, final},
		{"admit", i18n.T("Open %s to new placements", to), (*run).admitNew, final},
		{"release", i18n.T("Drop the last mentions of %s and resume scheduling", from), (*run).release, final},
	}
}

func (r *run) freezeEarly(ctx context.Context) error { return r.freeze(ctx, early) }

func (r *run) addName(ctx context.Context) error {
	return r.rewrite(ctx, sharedSites(), besides(r.From, r.To))
}

// fenceOld first looks once more at the bindings: one that was queued may be scheduled after it is suspended.
func (r *run) fenceOld(ctx context.Context) error {
	if err := r.requireScheduled(ctx); err != nil {
		return err
	}
	old, err := r.old(ctx)
	if err != nil {
		return err
	}
	return r.fence(ctx, old)
}

func (r *run) recheck(ctx context.Context) error {
	if err := r.catchUp(ctx); err != nil {
		return err
	}
	return r.requireScheduled(ctx)
}

// catchUp repeats the preparations for whatever was created or changed since, however long ago they were made.
// Missing an override here would restart pods, and missing a label or the fence would delete them.
func (r *run) catchUp(ctx context.Context) error {
	return inOrder(ctx, r.freezeLate, r.confirmFence, r.copyLabels, r.addName, r.awaitNew)
}

func (r *run) switchPolicies(ctx context.Context) error {
	if err := r.catchUp(ctx); err != nil {
		return err
	}
	return r.rewrite(ctx, exclusiveSites(), instead(r.From, r.To))
}

func (r *run) handOver(ctx context.Context) error {
	if err := r.switchPolicies(ctx); err != nil {
		return err
	}
	if err := r.moveBindings(ctx, r.From, r.To); err != nil {
		return err
	}
	return r.eachBinding(ctx, func(b *karmada.Binding) error {
		if karmada.Lists(b.Targets(), r.From) {
			return waiting{i18n.T("%s is still placed on %s as a dependency.", b.Template(), r.From)}
		}
		return nil
	})
}

func (r *run) removeOld(ctx context.Context) error {
	// Karmada keeps a Cluster for as long as any binding lists it.
	if err := r.moveBindings(ctx, r.From, r.To); err != nil {
		return err
	}
	return r.remove(ctx, r.From, r.isOld)
}

// admitNew also suspends the bindings that were scheduled without the member since the last look.
func (r *run) admitNew(ctx context.Context) error {
	note, err := json.Marshal(receipt{Format: journalFormat, From: hashName(r.From), Notes: r.Notes})
	if err != nil {
		return err
	}
	if err := r.changeNew(ctx, func(cluster *unstructured.Unstructured) {
		dropTaints(cluster, func(key string) bool { return key == renamingTaint })
		annotate(cluster, receiptAnnotation, string(note))
	}); err != nil {
		return err
	}
	return inOrder(ctx, func(ctx context.Context) error { return k8s.Sleep(ctx, settle) }, r.freezeLate)
}

func (r *run) release(ctx context.Context) error {
	if err := r.replaceEverywhere(ctx, r.From, r.To); err != nil {
		return err
	}
	return inOrder(ctx, r.requireSelected, r.thaw)
}

// replaceEverywhere never just drops a name: a list that it emptied would match every member.
func (r *run) replaceEverywhere(ctx context.Context, from, to string) error {
	if err := r.rewrite(ctx, allSites(), instead(from, to)); err != nil {
		return err
	}
	return r.moveBindings(ctx, from, to)
}

func (r *run) requireScheduled(ctx context.Context) error {
	return r.eachBinding(ctx, func(b *karmada.Binding) error {
		if blocker := bindingBlocker(b, r.From); blocker != nil {
			return &problem.Error{Reason: problem.Conflict, Msg: blocker.Msg}
		}
		return nil
	})
}

// requireSelected refuses to let the scheduler see a binding that would lose the member for want of a label.
func (r *run) requireSelected(ctx context.Context) error {
	actual, err := r.client.Cluster(ctx, r.To)
	if err != nil {
		return err
	}
	intended := *actual
	intended.Labels = r.Labels
	return r.eachBinding(ctx, func(b *karmada.Binding) error {
		if p := b.Spec.Placement; p != nil && karmada.Lists(b.Spec.Clusters, r.To) && p.Selects(&intended) && !p.Selects(actual) {
			return problem.New(problem.Conflict, "Karmada would delete %s from the member, because %s no longer has the labels of %s. Restore them: %s",
				b.Template(), r.To, r.From, labels.FormatLabels(r.Labels))
		}
		return nil
	})
}

func inOrder(ctx context.Context, parts ...func(context.Context) error) error {
	for _, part := range parts {
		if err := part(ctx); err != nil {
			return err
		}
	}
	return nil
}
