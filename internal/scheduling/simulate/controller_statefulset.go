package simulate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/kinds"
	"berth/internal/scheduling/state"
)

// maxOrdinals bounds the ordinals whose claims are looked up: nothing bounds a workload's replicas.
const maxOrdinals = 10_000

// statefulSet runs numbered pods, each with its own volumes. It rolls as any controller whose replicas have an identity.
type statefulSet struct{ deployment }

func (statefulSet) Interchangeable() bool { return false }

func (statefulSet) configure(w *Workload, object *kinds.Object, _ *kinds.Template) {
	first, _, _ := unstructured.NestedInt64(object.Content, "spec", "ordinals", "start")
	policy, _, _ := unstructured.NestedString(object.Content, "spec", "podManagementPolicy")
	w.firstOrdinal, w.ordered = int(first), policy == "OrderedReady" || policy == "" && w.Kind == "StatefulSet"
	claims, _ := kinds.ParsePath("spec.volumeClaimTemplates").Get(object.Content).([]any)
	for _, claim := range claims {
		if name, ok := kinds.ParsePath("metadata.name").Get(claim).(string); ok {
			w.ClaimTemplates = append(w.ClaimTemplates, name)
		}
	}
}

func (statefulSet) replicas(s *Simulation) (int, []replica) {
	w, byOrdinal := s.Workload, map[string]*state.Pod{}
	for _, p := range s.Pods {
		byOrdinal[ordinalOf(p.Name)] = p
	}
	replicas := make([]replica, max(0, min(s.Side.Replicas, maxOrdinals)))
	for i := range replicas {
		p := byOrdinal[strconv.Itoa(w.firstOrdinal+i)]
		var claims []string
		for _, template := range w.ClaimTemplates {
			claims = append(claims, w.ordinalClaim(template, w.firstOrdinal+i))
		}
		if p != nil && w.Kind != "StatefulSet" {
			claims = s.ownClaims(p)
		}
		replicas[i] = s.newReplica(p, claims)
	}
	return s.Side.Replicas, replicas
}

func ordinalOf(podName string) string { return podName[strings.LastIndexByte(podName, '-')+1:] }

func (w *Workload) ordinalClaim(template string, ordinal int) string {
	return fmt.Sprintf("%s-%s-%d", template, w.Name, ordinal)
}

// replaceInOrder creates the replicas that are missing, then replaces the others from the last down.
func (r *rollout) replaceInOrder(ctx context.Context) bool {
	s, outdated := r.simulation, map[*state.Pod]bool{}
	for _, p := range r.old {
		outdated[p] = true
	}
	replicas := s.replicas[min(r.budget.Partition, len(s.replicas)):]
	waiting := slices.DeleteFunc(slices.Clone(replicas), func(one replica) bool { return one.pod != nil && !one.pod.Pending() })
	if waiting = r.scheduler.scheduleReplicas(ctx, waiting); len(waiting) > 0 && s.Workload.ordered {
		r.scheduler.use(waiting[0].mounts)
		return false
	}
	for _, one := range slices.Backward(replicas) {
		if outdated[one.pod] && !one.pod.Pending() {
			if r.scheduler.remove(one.pod); !r.scheduler.scheduleReplica(ctx, one) {
				return false
			}
		}
	}
	if waiting = r.scheduler.scheduleReplicas(ctx, waiting); len(waiting) > 0 {
		r.scheduler.use(waiting[len(waiting)-1].mounts)
	}
	return len(waiting) == 0
}
