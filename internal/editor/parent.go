package editor

import (
	"context"

	"berth/internal/k8s"
	"berth/internal/problem"
)

// A parent is the object from which a subject inherits its pod template, as a KafkaNodePool does from its Kafka.
type parent struct {
	// content is empty if there is no such object, and nil if the caller may not read it.
	content map[string]any
	// version tells its states apart.
	version string
}

// findParent reads the parent live, since a write that went by an old one could cost the pods its rules.
func (s *subject) findParent(ctx context.Context) error {
	kind := s.catalogue.Find(s.ref.GroupVersionKind())
	if kind == nil || kind.Inherits == nil {
		return nil
	}
	child, _, err := s.cluster.Read(ctx, s.caller, s.ref, "")
	if err != nil {
		return err
	}
	ref := k8s.Ref{Namespace: s.ref.Namespace, Name: s.inspect(child).ParentName()}
	if ref.Name == "" {
		return nil
	}
	var stored *k8s.Object
	if ref.Resource, err = s.cluster.Resolve(ctx, s.caller, s.ref.Group, s.ref.Version, kind.Inherits.Kind); err == nil {
		stored, err = s.cluster.Get(ctx, s.caller, ref)
	}
	switch {
	case err == nil:
		s.parent = parent{stored.Content(), " " + stored.ResourceVersion}
	case problem.Is(err, problem.NotFound):
		s.parent = parent{map[string]any{}, " none"}
	case !problem.Is(err, problem.Forbidden):
		return err
	}
	return nil
}
