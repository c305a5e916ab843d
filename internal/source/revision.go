package source

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/kinds"
)

// A Revision names the object in which a built-in controller keeps one version of a pod template. That never changes.
type Revision struct {
	schema.GroupVersionKind
	Namespace, Name string
	// Path is where the template lies in the object.
	Path string
	// Workload is the UID of the workload, since a name can be used again.
	Workload string
}

// TemplateIn reads the template out of the revision's object, as the workload had it. It is nil if there is none.
func (r Revision) TemplateIn(object map[string]any) *corev1.PodTemplateSpec {
	content, _ := kinds.ParsePath(r.Path).Get(object).(map[string]any)
	var read corev1.PodTemplateSpec
	if content == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(content, &read) != nil {
		return nil
	}
	delete(read.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	template := &corev1.PodTemplateSpec{Spec: read.Spec}
	template.Labels, template.Annotations = read.Labels, read.Annotations
	return template
}
