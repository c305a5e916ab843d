package simulate

import (
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"

	"berth/internal/kinds"
	"berth/internal/scheduling/plugins"
	"berth/internal/scheduling/state"
)

// siblings lets the new pods of a StatefulSet share a scheduler. Each has a class and claims of its own, and a
// scheduler for each would follow all the others.
type siblings struct {
	first map[siblingKey]*state.PodClass
	// byPod is by the pod's own class and claims.
	byPod map[templateKey]sibling
}

// A sibling has mounts where they are not those of its scheduler's template.
type sibling struct {
	scheduler *scheduler
	mounts    []plugins.Mount
}

type siblingKey struct {
	*state.Constraints
	kinds.Owner
	namespace, labels string
}

// classOf gives the first class that differs from this one only in the labels of an ordinal.
func (s *siblings) classOf(class *state.PodClass) *state.PodClass {
	common := labels.Set(class.Labels.Map())
	delete(common, appsv1.StatefulSetPodNameLabel)
	delete(common, appsv1.PodIndexLabel)
	key := siblingKey{class.Constraints, class.Owner, class.Namespace, common.String()}
	if s.first[key] == nil {
		s.first[key] = class
	}
	return s.first[key]
}

func (all *schedulers) schedulerOfSuccessor(ctx context.Context, successor *state.Pod) (*scheduler, []plugins.Mount) {
	if successor.Owner.Kind != "StatefulSet" || successor.Node != "" {
		return all.schedulerFor(ctx, successor, false), nil
	}
	if all.siblings.first == nil {
		all.siblings = siblings{map[siblingKey]*state.PodClass{}, map[templateKey]sibling{}}
	}
	one, found := all.siblings.byPod[keyOf(successor)]
	if !found {
		one = all.newSibling(ctx, successor)
		all.siblings.byPod[keyOf(successor)] = one
	}
	return one.scheduler, one.mounts
}

func (all *schedulers) newSibling(ctx context.Context, successor *state.Pod) sibling {
	template := &state.Pod{PodClass: all.siblings.classOf(successor.PodClass), Name: successor.Name}
	var own []string
	for _, claim := range successor.Claims {
		if strings.HasSuffix(claim, "-"+successor.Name) {
			own = append(own, claim)
		} else {
			template.Claims = append(template.Claims, claim)
		}
	}
	s := all.schedulerFor(ctx, template, false)
	if len(own) == 0 || ctx.Err() != nil {
		return sibling{scheduler: s}
	}
	volumes := s.framework.Volumes()
	mounts := slices.Clone(volumes.Shared)
	for _, claim := range own {
		mounts = append(mounts, volumes.Mount(claim))
	}
	return sibling{s, mounts}
}
