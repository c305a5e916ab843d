package findings

import (
	"cmp"
	"context"
	"slices"

	"github.com/duke-git/lancet/v2/slice"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/async"
	"berth/internal/kinds"
	"berth/internal/preview"
	"berth/internal/problem"
	"berth/internal/source"
)

// A Workload is an object to examine. It is read when its turn comes, so that few are in memory at a time.
type Workload struct {
	Group, Version, Kind, Namespace, Name string
	Read                                  func(context.Context) *kinds.Object
	// ReadWhole is set if Read gives the object trimmed, as a cache has it. It gives nil if it cannot be read.
	ReadWhole func(context.Context) *kinds.Object
}

// WorkloadsOf takes objects that are whole.
func WorkloadsOf(objects []*kinds.Object) []Workload {
	return slice.Map(objects, func(_ int, object *kinds.Object) Workload {
		return Workload{
			Group: kinds.GroupName(object.Kind.Group), Version: (&unstructured.Unstructured{Object: object.Content}).GroupVersionKind().Version,
			Kind: object.Kind.Kind, Namespace: cmp.Or(object.Namespace(), kinds.NoNamespace), Name: object.Name(),
			Read: func(context.Context) *kinds.Object { return object },
		}
	})
}

func namespacesOf(workloads []Workload) []string {
	return slice.Unique(slice.FilterMap(workloads, func(_ int, w Workload) (string, bool) { return w.Namespace, w.Namespace != kinds.NoNamespace }))
}

const (
	// readsAtOnce bounds the work that waits for the API server.
	readsAtOnce = 16
)

// An examined is what came of one workload.
type examined struct {
	*Workload
	cluster *cluster
	// whole is set once it has turned out that the trimmed object will not do.
	whole       bool
	rows        []row
	ignored     int
	unknownCode string
	unreadable  error
}

// Examine decides the findings of some workloads of a cluster, and searches for no fixes yet. It fails only if ctx
// ends, or the cluster does not answer. Nodes that cannot be read otherwise are a warning.
func Examine(ctx context.Context, src source.Source, workloads []Workload, selection Selection) (*Report, error) {
	survey := preview.NewSurvey(ctx, src)
	survey.Include(ctx, namespacesOf(workloads))
	return ExamineOn(ctx, src, survey, workloads, selection)
}

// ExamineOn is Examine on a survey that has been taken.
func ExamineOn(ctx context.Context, src source.Source, survey *preview.Survey, workloads []Workload, selection Selection) (*Report, error) {
	if err := survey.Unknown(); problem.Is(err, problem.ClusterUnavailable) {
		return nil, err
	}
	c, all := &cluster{source: src, survey: survey}, make([]*examined, len(workloads))
	for i := range workloads {
		all[i] = &examined{Workload: &workloads[i], cluster: c}
	}
	survey.Prepare(ctx, namespacesOf(workloads))
	async.Compute(all, func(_ int, w *examined) { w.examine(ctx, selection) })
	async.Each(slice.Filter(all, func(_ int, w *examined) bool { return w.whole }), readsAtOnce, func(_ int, w *examined) { w.examine(ctx, selection) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return c.report(all), nil
}

// subjects gives the templates that can still have findings.
func (w *examined) subjects(ctx context.Context) (all []*subject, unreadable error) {
	var object *kinds.Object
	if w.whole {
		object = w.ReadWhole(ctx)
	}
	trimmed := object == nil && w.ReadWhole != nil
	if object == nil {
		object = w.Read(ctx)
	}
	if (kinds.Path{"metadata", "deletionTimestamp"}).Get(object.Content) != nil {
		return nil, nil
	}
	templates, unreadable := w.cluster.survey.Templates(ctx, object, trimmed)
	for _, template := range templates {
		if s := (&subject{template, w.cluster}); !s.hasEnded() {
			all = append(all, s)
		}
	}
	return all, unreadable
}

// examine leaves a workload for another turn if it has to be read whole.
func (w *examined) examine(ctx context.Context, selection Selection) {
	if ctx.Err() != nil {
		return
	}
	var subjects []*subject
	subjects, w.unreadable = w.subjects(ctx)
	if !w.whole && w.ReadWhole != nil && slices.ContainsFunc(subjects, (*subject).NeedsWhole) {
		w.whole = true
		return
	}
	for _, s := range subjects {
		silenced, unknown := s.ignored()
		w.unknownCode = cmp.Or(w.unknownCode, unknown)
		for order, r := range rules {
			if !selection.hasRule(r) || ctx.Err() != nil {
				continue
			}
			switch severity, msg := s.judge(ctx, r); {
			case !selection.hasSeverity(severity):
			case slices.Contains(silenced, r):
				w.ignored++
			default:
				found := row{workload: w, order: order, template: s.Template, Finding: Finding{
					Group: w.Group, Version: w.Version, Kind: w.Kind, Namespace: w.Namespace, Name: w.Name, Code: r.code, Severity: severity,
					Msg: s.Vocabulary.Redact(msg),
				}}
				if len(s.Object.Templates) > 1 {
					found.Template = s.Template
				}
				w.rows = append(w.rows, found)
			}
		}
	}
}
