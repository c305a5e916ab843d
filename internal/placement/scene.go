package placement

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/i18n"
)

// Facts are what a question needs to know beyond nodes and pods. The zero value is a cluster with
// nothing else in it, asked by someone who may list no pods.
type Facts struct {
	// NamespaceLabels must not block. It is nil if namespaces are unknown.
	NamespaceLabels func(namespace string) map[string]string
	// Claim finds a volume claim, without blocking. It is nil if claims are unknown.
	Claim func(namespace, name string) (Claim, bool)
	Pools []Pool
	// PoolsUnknown is set where an autoscaler runs whose pools are not among Pools.
	PoolsUnknown bool
	Budgets      []DisruptionBudget
	// SomePods is set if the model holds only part of the cluster's pods.
	SomePods bool
	// SeesPods reports whether the caller may list pods in a namespace. It must not block.
	SeesPods func(namespace string) bool
	// Unchecked is what the asker already knows cannot be evaluated.
	Unchecked []i18n.Text
	// Limit caps each list of names.
	Limit int
}

// A scene is a model, locked for reading, and the facts that go with one question.
type scene struct {
	*Model
	Facts
}

func (s *scene) namespaceLabels(name string) labels.Set {
	if s.NamespaceLabels != nil {
		return s.NamespaceLabels(name)
	}
	return labels.Set{corev1.LabelMetadataName: name}
}

func (s *scene) mayName(namespace string) bool { return s.SeesPods != nil && s.SeesPods(namespace) }

// joined makes one text of several.
func joined(parts []i18n.Text) i18n.Text {
	all := parts[0]
	for _, part := range parts[1:] {
		all = i18n.T("%s; %s", all, part)
	}
	return all
}

func capped[T any](all []T, limit int) []T { return all[:min(len(all), limit)] }
