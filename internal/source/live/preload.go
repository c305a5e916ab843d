package live

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/source"
)

// commonCollections are read for nearly every question. Those of volumes and devices are read only for pods that have some.
var commonCollections = []source.Collection{
	source.Namespaces, source.LimitRanges, source.Quotas, source.RuntimeClasses, source.PriorityClasses,
	source.Budgets, source.NodePools, source.AutoscalerStatus, source.SystemDeployments,
}

var commonControllers = []schema.GroupKind{{Group: "apps", Kind: "Deployment"}, {Group: "apps", Kind: "StatefulSet"}, {Group: "apps", Kind: "DaemonSet"}}

// Preload starts together the watches that a first question would start one after another.
func (s *Source) Preload() {
	s.NodeWatch()
	s.PodWatch()
	for _, of := range commonCollections {
		s.collections[of].watch()
	}
}

// PreloadControllers starts the caches that Controller reads most.
func (s *Source) PreloadControllers(ctx context.Context) {
	served, err := s.served(ctx)
	if err != nil {
		return // the question meets it again
	}
	for _, kind := range commonControllers {
		if versions := served.Kinds[kind]; len(versions) > 0 {
			s.api.Cache(ctx, versions[0], "")
		}
	}
}
