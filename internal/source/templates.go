package source

import (
	"berth/internal/kinds"
	"berth/internal/scheduling/simulate"
)

// TemplatesOf reads the pod templates of a workload. It leaves out Jobs and bare templates,
// which run no pods but those they have now.
func TemplatesOf(object *kinds.Object) []simulate.Template {
	if object.Kind.Kind == "Job" || object.Kind.Kind == "PodTemplate" {
		return nil
	}
	var templates []simulate.Template
	for _, template := range object.Templates {
		if pod, err := template.Pod(); err == nil {
			templates = append(templates, simulate.Template{Workload: simulate.NewWorkload(object, template), Spec: &pod.Spec})
		}
	}
	return templates
}
