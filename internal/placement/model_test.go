package placement

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
)

// A history makes random changes to a model, and remembers what should then be in it.
type history struct {
	*rand.Rand
	model  *Model
	nodes  map[string]*Node
	pods   map[string]*Pod
	shapes []*corev1.Pod
}

func newHistory(t *testing.T, seed uint64) *history {
	h := &history{Rand: rand.New(rand.NewPCG(seed, 0)), model: NewModel(), nodes: map[string]*Node{}, pods: map[string]*Pod{}}
	for _, app := range []string{"a", "b"} {
		for _, spec := range []string{
			cpu("1"), apart("zone", "a"), apart(corev1.LabelHostname, "b"), spreadOver("zone", app) + ", " + cpu("500m"), spreadOver(corev1.LabelHostname, "a"),
			strings.Replace(apart("zone", app), "podAntiAffinity", "podAffinity", 1) + ", " + cpu("2"),
			strings.Replace(apart(corev1.LabelHostname, "a"), "topologyKey", "namespaceSelector: {}, topologyKey", 1),
			"containers: [{name: main, ports: [{containerPort: 80, hostPort: 80}]}]",
		} {
			h.shapes = append(h.shapes, testPod(t, app, spec))
		}
	}
	for range 80 {
		h.step(t)
	}
	return h
}

func (h *history) step(t *testing.T) {
	node, pod := fmt.Sprint("node", h.IntN(9)), fmt.Sprint("pod", h.IntN(14))
	switch roll := h.IntN(10); {
	case roll < 3:
		h.nodes[node] = NewNode(testNode(t, node, fmt.Sprint("zone: z", h.IntN(3)), ""))
		h.model.SetNode(h.nodes[node])
	case roll < 4:
		delete(h.nodes, node)
		h.model.RemoveNode(node)
	case roll < 8:
		shape := *h.shapes[h.IntN(len(h.shapes))]
		shape.Name, shape.Spec.NodeName = pod, node
		h.pods[pod] = NewPod(&shape)
		h.model.SetPod(h.pods[pod])
	default:
		delete(h.pods, pod)
		h.model.RemovePod("ns", pod)
	}
}

func fitting(m *Model, pod *corev1.Pod) []string {
	f := (&scene{Model: m}).newFitter(NewPod(pod), &pod.Spec, false)
	return hostNames(where(f.nodes, f.fits), len(f.nodes))
}

func TestAModelKeptUpToDateEqualsOneBuiltAfresh(t *testing.T) {
	for seed := range uint64(60) {
		h := newHistory(t, seed)
		fitting(h.model, h.shapes[1]) // so that there are topologies to go stale
		for range 20 {
			h.step(t)
		}
		fresh := NewModel()
		for _, node := range h.nodes {
			fresh.SetNode(node)
		}
		for _, pod := range h.pods {
			fresh.SetPod(pod)
		}
		for _, shape := range h.shapes {
			if diff := cmp.Diff(fitting(fresh, shape), fitting(h.model, shape)); diff != "" {
				t.Fatalf("seed %d (-fresh +kept):\n%s", seed, diff)
			}
		}
		m := h.model
		m.KeepNodes(func(string) bool { return false })
		m.KeepPods(func(string, string) bool { return false })
		if left := len(m.hosts) + len(m.namespaces) + len(m.repellers) + len(m.priorities) + len(m.labelKeys); left > 0 {
			t.Fatalf("seed %d: an emptied model still holds %d entries", seed, left)
		}
	}
}

// The scheduler vouches for verdicts on a cluster as it is. This carries that over to the states of a simulation.
func TestPodsMovedInAFitterCountAsIfMovedInTheModel(t *testing.T) {
	for seed := range uint64(60) {
		h := newHistory(t, seed)
		for _, shape := range h.shapes {
			f := (&scene{Model: h.model}).newFitter(NewPod(shape), &shape.Spec, false)
			p, moved, untouched := f.newPlacer(), h.model.clone(), fitting(h.model, shape)
			for i := range 14 {
				want := fitting(moved, shape)
				if diff := cmp.Diff(want, hostNames(where(f.nodes, f.fits), len(f.nodes))); diff != "" {
					t.Fatalf("seed %d, step %d (-model +fitter):\n%s", seed, i, diff)
				}
				if old := h.pods[fmt.Sprint("pod", i)]; old != nil && h.IntN(2) == 0 {
					p.remove(old)
					moved.RemovePod("ns", old.Name)
				} else if placed := p.place(); placed != (len(want) > 0) {
					t.Fatalf("seed %d, step %d: placed is %v, and the pod fits %v", seed, i, placed, want)
				} else if placed {
					runOn(moved, shape, fmt.Sprint("new", i), p.journal[len(p.journal)-1].host.name)
				}
			}
			if p.rewind(); !slices.Equal(untouched, hostNames(where(f.nodes, f.fits), len(f.nodes))) {
				t.Fatalf("seed %d: rewinding leaves a trace", seed)
			}
		}
	}
}

func BenchmarkPreview(b *testing.B) {
	const nodes, pods, perWorkload = 5000, 150_000, 15
	m := NewModel()
	for i := range nodes {
		m.SetNode(NewNode(testNode(b, fmt.Sprint("node", i), fmt.Sprint("zone: z", i%3), "")))
	}
	rules := func(app string) *corev1.Pod {
		return testPod(b, app, cpu("10m")+", "+apart(corev1.LabelHostname, app)+", "+spreadOver("zone", app))
	}
	run := func(app string, first, replicas int) *corev1.Pod {
		pod := rules(app)
		for i := first; i < first+replicas; i++ {
			runOn(m, pod, fmt.Sprint(app, "-", i), fmt.Sprint("node", i%nodes))
		}
		return pod
	}
	for i := 0; i < pods; i += perWorkload {
		run(fmt.Sprint("app", i), i, perWorkload)
	}
	for _, replicas := range []int{15, 500, 4000} {
		pod := run(fmt.Sprint("subject", replicas), 0, replicas)
		change := testChange(pod, pod, replicas)
		b.Run(fmt.Sprint(replicas, " replicas"), func(b *testing.B) {
			for b.Loop() {
				if preview, _ := m.Preview(change, Facts{Limit: 200}); preview.After.Placeable != replicas {
					b.Fatalf("%d are placeable", preview.After.Placeable)
				}
			}
		})
	}
}
