package preview

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"berth/internal/async"
	"berth/internal/kinds"
	"berth/internal/patch"
	"berth/internal/problem"
	"berth/internal/scheduling/simulate"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// A Survey asks about the present of many workloads on one snapshot, as a quick preview with no edits does of one.
// It is safe for concurrent use.
type Survey struct {
	source source.Source
	scope
	// refused has the included namespaces in which the caller may not see placement.
	refused     []string
	byNamespace async.Memo[string, *namespaceSurvey]
	storage     async.Memo[string, state.Storage]
	// loose holds the report on loose tolerations, by the rules that decide it.
	loose async.Memo[string, *report]
	// base and applied are set for the survey of an Application.
	base    *Survey
	applied map[appliedKey]*appliedTemplate
}

type namespaceSurvey struct {
	*previewer
	bound func() *simulate.Bound
}

// NewSurvey takes the snapshot.
func NewSurvey(ctx context.Context, src source.Source) *Survey {
	return &Survey{source: src, scope: newScope(ctx, src, "")}
}

// Include lets a caller who may not list nodes see placement in those of some namespaces where they may get placements.
// It must come before any other question.
func (s *Survey) Include(ctx context.Context, namespaces []string) {
	s.include(ctx, s.source, namespaces...)
	for _, namespace := range namespaces {
		if s.refuses(namespace) && !slices.Contains(s.refused, namespace) {
			s.refused = append(s.refused, namespace)
		}
	}
}

// HidesNodes reports whether the caller may not list nodes.
func (s *Survey) HidesNodes() bool { return s.granted != nil }

// With gives the same nodes and pods with the other objects of another source.
func (s *Survey) With(src source.Source) *Survey {
	return &Survey{source: src, scope: s.scope, refused: s.refused}
}

// NeedNodes says why some namespaces have no snapshot with nodes, on a Karmada control plane too.
func (s *Survey) NeedNodes(ctx context.Context, namespaces []string) error {
	switch at := slices.IndexFunc(namespaces, s.refuses); {
	case at >= 0:
		return source.MayNotPlace(namespaces[at])
	case errors.Is(s.unknown, errPlacedByMembers):
		return problem.New(problem.Unsupported, "this is a Karmada control plane, which has no nodes; ask its members")
	case s.unknown == nil && len(s.snapshot.Nodes()) == 0:
		if pools, _ := source.Pools(ctx, s.source, s.snapshot); len(pools) == 0 {
			return problem.New(problem.Unsupported, "the cluster has no nodes, and no pool that could add one")
		}
	}
	return s.unknown
}

// HasPod reports whether the snapshot has a pod of that name.
func (s *Survey) HasPod(namespace, name string) bool { return s.snapshot.Pod(namespace, name) != nil }

// Unknown is why there is no snapshot, if there is none. A Karmada control plane has none, and that is no failure.
func (s *Survey) Unknown() error {
	if errors.Is(s.unknown, errPlacedByMembers) {
		return nil
	}
	return s.unknown
}

// Warnings say what keeps the survey from placing workloads with certainty.
func (s *Survey) Warnings() []problem.Warning {
	switch {
	case s.Unknown() != nil && len(s.granted) == 0 && len(s.refused) == 1:
		return []problem.Warning{placementUnknown(source.MayNotPlace(s.refused[0]))}
	case s.Unknown() != nil:
		return []problem.Warning{placementUnknown(s.unknown)}
	case s.unknown != nil:
		return []problem.Warning{problem.Warn(problem.PlacedByMembers, "This is a Karmada control plane. Its workloads are templates, whose pods are placed in its members.")}
	}
	var all []problem.Warning
	if len(s.refused) > 0 {
		all = append(all, problem.Warn(problem.PlacementUnknown, "Placement is unknown in %s, where you may not get placements.scheduling.berth.", strings.Join(s.refused, ", ")))
	}
	if s.snapshot.Objects.SomePods {
		all = append(all, somePodsUnknown())
	}
	return all
}

// storageOf reads the storage once for all namespaces, if the caller sees each alike.
func (s *Survey) storageOf(ctx context.Context, namespace string) state.Storage {
	if s.source.MayList(ctx, source.Claims.GroupResource(), "") {
		namespace = ""
	}
	return s.storage.Get(namespace, func() state.Storage { return source.StorageIn(ctx, s.source, namespace) })
}

func (s *Survey) in(ctx context.Context, namespace string) *namespaceSurvey {
	return s.byNamespace.Get(namespace, func() *namespaceSurvey {
		snapshot, unknown := s.snapshotFor(namespace)
		if s.base != nil {
			return s.base.in(ctx, namespace).on(snapshot)
		}
		if unknown == nil && snapshot.Objects.SomePods {
			snapshot = cmp.Or(newScope(ctx, s.source, namespace).snapshot, snapshot)
		}
		p := newPreviewer(ctx, s.source, snapshot, unknown, namespace)
		p.storage = sync.OnceValue(func() state.Storage { return s.storageOf(ctx, namespace) })
		return (&namespaceSurvey{previewer: p}).on(snapshot)
	})
}

// on gives the namespace with other pods. What else was read of it stands.
func (n *namespaceSurvey) on(snapshot *state.Snapshot) *namespaceSurvey {
	p := *n.previewer
	p.snapshot = snapshot
	return &namespaceSurvey{&p, sync.OnceValue(func() *simulate.Bound {
		gathered, _ := p.facts()
		return simulate.NewBound(snapshot.With(gathered.objects))
	})}
}

// Prepare gathers the facts of namespaces at once, so that Templates does not wait for each in turn.
func (s *Survey) Prepare(ctx context.Context, namespaces []string) {
	async.Each(namespaces, source.ReviewsAtOnce, func(_ int, namespace string) {
		if _, unknown := s.snapshotFor(namespace); ctx.Err() == nil && unknown == nil {
			_, _ = s.in(ctx, namespace).facts() // it has no error of its own
		}
	})
}

// Templates gives the present of each pod template of an object, and an error if some cannot be read.
// Of an object that is trimmed, as in a cache, no earlier template is looked up.
func (s *Survey) Templates(ctx context.Context, object *kinds.Object, trimmed bool) (all []*Present, err error) {
	if err := patch.Readable(object); err != nil {
		return nil, err
	}
	namespace := s.in(ctx, object.Namespace())
	p, oc := *namespace.previewer, &objectChange{before: object, after: object, progress: object.Progress()}
	p.readsRevisions = !trimmed
	blank := &Present{survey: s, previewer: &p, bound: namespace.bound}
	for _, name := range object.TemplateNames() {
		if t := s.applied[appliedKey{RefOf(object), name}]; t != nil && t.tried != nil {
			all = append(all, t.present(ctx, s))
		} else if tc := p.addPods(ctx, p.read(oc, name, false)); tc.After.Pod != nil {
			all = append(all, blank.of(tc))
		} else {
			err = cmp.Or(err, tc.unreadable)
		}
	}
	return all, err
}
