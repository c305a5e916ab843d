package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/duke-git/lancet/v2/slice"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"berth/internal/async"
	"berth/internal/findings"
	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/manifest"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/scheduling/state"
	"berth/internal/source"
)

// A Service checks manifests against live clusters, as a caller may know them.
type Service struct {
	Catalogue *kinds.Catalogue
	Findings  *findings.Service
}

// Check only reads. It fails where it cannot see the nodes, or a workload that a manifest would change.
func (s *Service) Check(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, files []manifest.File, query Query) (*Result, error) {
	selection, err := findings.Select(query.Code, query.Severity)
	if err = cmp.Or(err, query.Format.Check()); err != nil {
		return nil, err
	}
	namespace := cmp.Or(strings.ToLower(strings.TrimSpace(query.Namespace)), c.Namespace())
	if len(validation.IsDNS1123Label(namespace)) > 0 {
		return nil, problem.InField(problem.BadRequest, "ns", "%q cannot be the name of a namespace", namespace)
	}
	ctx, done := c.UntilLost(ctx)
	defer done()
	src, gaps := s.Findings.Source(c, caller), false
	q := &inquiry{Query: query, selection: selection, catalogue: s.Catalogue, source: src, reduced: c.Reduced()}
	loaded := async.Start(func() (_ any, err error) {
		q.listed, gaps, q.before, err = s.Findings.Load(ctx, c, caller, src)
		q.listedByRef = slice.KeyBy(q.listed, refOfWorkload)
		return nil, err
	})
	if q.input, err = read(s.Catalogue, files, namespace); err != nil {
		return nil, err
	}
	if _, err = loaded(); err == nil {
		err = needNodes(ctx, q.before, q.namespaces(namespace))
	}
	if err == nil {
		err = q.readLive(ctx, c, caller, gaps)
	}
	var result *Result
	if err == nil {
		result, err = q.answer(ctx)
	}
	if err := cmp.Or(k8s.Lost(ctx), err, src.Outage()); err != nil {
		return nil, err
	}
	return result, nil
}

func needNodes(ctx context.Context, survey *preview.Survey, namespaces []string) error {
	survey.Include(ctx, namespaces)
	err := survey.NeedNodes(ctx, namespaces)
	if err == nil || problem.Is(err, problem.ClusterUnavailable) {
		return err
	}
	return problem.New(problem.From(err).Reason, "nothing was checked, because the nodes cannot be seen: %s", problem.From(err).Msg)
}

// listFrom is how many objects of a kind and namespace are worth one list.
const listFrom = 8

// readLive reads whole the workloads of the manifests that exist. The caches lack what tells whether a template has changed.
func (q *inquiry) readLive(ctx context.Context, c *k8s.Cluster, caller k8s.Caller, gaps bool) error {
	served, err := c.Served(ctx, caller)
	if err != nil {
		return err
	}
	byPlace := map[k8s.Ref][]*entry{}
	for _, e := range q.workloads {
		versions := served.Kinds[e.GroupKind()]
		at := slices.IndexFunc(versions, func(r k8s.Resource) bool { return r.Version == e.Version })
		_, exists := q.listedByRef[e.ref]
		switch {
		case at < 0 && len(versions) > 0 && (!c.FromFiles() || source.WorkloadTypes[e.GroupKind().String()] != nil):
			return e.Refuse(i18n.T("the cluster does not serve %s; it has this kind in %s", e.GroupVersion().String(), versions[0].GroupVersion().String()), "apiVersion")
		case len(versions) > 0 && e.Kind != "Pod" && c.Lacks(versions[0].GroupResource()).IsZero() && (exists || gaps):
			place := k8s.Ref{Resource: versions[max(at, 0)], Namespace: e.ref.Namespace}
			byPlace[place] = append(byPlace[place], e)
		}
	}
	var reads []liveRead
	for place, entries := range byPlace {
		if len(entries) >= listFrom {
			reads = append(reads, liveRead{place, entries})
			continue
		}
		for _, e := range entries {
			reads = append(reads, liveRead{place, []*entry{e}})
		}
	}
	q.live = map[state.Ref]map[string]any{}
	found, errs := make([]map[string]map[string]any, len(reads)), make([]error, len(reads))
	async.Each(reads, source.ReviewsAtOnce, func(i int, r liveRead) { found[i], errs[i] = r.do(ctx, c, caller) })
	for i, r := range reads {
		for _, e := range r.entries {
			q.live[e.ref] = found[i][e.ref.Name]
		}
	}
	return cmp.Or(errs...)
}

// A liveRead is one request for objects of one kind and namespace.
type liveRead struct {
	place   k8s.Ref
	entries []*entry
}

// do gives those that exist, by name.
func (r liveRead) do(ctx context.Context, c *k8s.Cluster, caller k8s.Caller) (map[string]map[string]any, error) {
	found, wanted := map[string]map[string]any{}, slice.KeyBy(r.entries, func(e *entry) string { return e.ref.Name })
	var err error
	if len(r.entries) > 1 {
		err = k8s.List(ctx, c, caller, r.place.In(r.place.Namespace), func(object *unstructured.Unstructured) {
			if wanted[object.GetName()] != nil {
				found[object.GetName()] = object.Object
			}
		})
	} else {
		var object *k8s.Object
		if object, err = c.Get(ctx, caller, k8s.Ref{Resource: r.place.Resource, Namespace: r.place.Namespace, Name: r.entries[0].ref.Name}); err == nil {
			found[object.Name] = object.Content()
		}
	}
	if problem.Is(err, problem.Forbidden) {
		first := r.entries[0]
		return nil, problem.New(problem.Forbidden, "%s: nothing was checked, because %s %s cannot be compared with the live one: %s", first.At().String(), first.Kind, first.ref.Name, problem.From(err).Msg)
	} else if problem.Is(err, problem.NotFound) {
		return found, nil
	}
	return found, err
}
