package inventory

import (
	"context"
	"strings"

	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/placement"
	"berth/internal/problem"
)

// Templates gives the pod templates that a node's edit must be judged against because no pod speaks
// for them: those of DaemonSets and, with idle, of workloads that may have no pod. They are read from
// the shared caches, so they count whoever asks. complete is false if some could not be read.
func (w *Workloads) Templates(ctx context.Context, s *Site, idle bool) (templates []placement.Template, complete bool, err error) {
	var filter Filter
	if !idle {
		filter.Kind = w.perNodeKinds()
	}
	reader := k8s.Caller{AsKubeconfig: true}
	list, err := w.Select(ctx, s.Cluster, reader, filter)
	if s.Caller.Token != "" && (err != nil || len(list.Gaps) > 0) {
		reader = s.Caller
		list, err = w.Select(ctx, s.Cluster, reader, filter)
	}
	if problem.Is(err, problem.Forbidden) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	for _, row := range list.Rows {
		if row.shelf.kind.Pods != kinds.PerNode && row.Ready != nil && *row.Ready > 0 {
			continue
		}
		stored, _, err := s.Cluster.Read(ctx, reader, row.Ref(), "")
		if err == nil {
			templates = append(templates, templatesOf(row.shelf.kind.Inspect(stored.Content()))...)
		} else if !problem.Is(err, problem.NotFound) {
			return templates, false, nil
		}
	}
	return templates, len(list.Gaps) == 0, nil
}

func (w *Workloads) perNodeKinds() string {
	var names []string
	for _, kind := range w.catalogue.GroupKinds() {
		if row := w.catalogue.Find(kind.WithVersion("")); row != nil && row.Pods == kinds.PerNode {
			names = append(names, kind.Kind)
		}
	}
	return strings.Join(names, ",")
}

// templatesOf leaves out Jobs and bare templates, which run no pods but those they have now.
func templatesOf(object *kinds.Object) []placement.Template {
	if object.Kind.Kind == "Job" || object.Kind.Kind == "PodTemplate" {
		return nil
	}
	var templates []placement.Template
	for _, template := range object.Templates {
		if pod, err := template.Pod(); err == nil {
			templates = append(templates, placement.Template{Workload: placement.NewWorkload(object, template), Spec: &pod.Spec})
		}
	}
	return templates
}
