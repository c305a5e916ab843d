package inventory

import (
	"context"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"berth/internal/k8s"
	"berth/internal/placement"
)

var nodeResource = k8s.Resource{GroupVersionResource: nodeSource.Resource, Kind: "Node"}

// A nodeSink feeds the model, and signals the nodes that come, go, or change for the scheduler.
type nodeSink struct {
	relist
	model     *placement.Model
	changes   *changeHub
	histories historyTable
	// reached is the newest revision of any node seen.
	reached atomic.Uint64
}

func (s *nodeSink) BeginRelist() {
	s.reached.Store(0)
	s.relist.BeginRelist()
}

func (s *nodeSink) Upsert(node *corev1.Node) {
	s.note("", node.Name)
	s.histories.upsert(node)
	if s.model.SetNode(placement.NewNode(node)) {
		s.announce(node.Name)
	}
	at, _ := k8s.Floor(node.ResourceVersion) // one that is no number reaches nothing
	s.reached.Store(max(at, s.reached.Load()))
}

func (s *nodeSink) Delete(node *corev1.Node) {
	s.model.RemoveNode(node.Name)
	s.histories.remove(node)
	s.announce(node.Name)
}

func (s *nodeSink) Synced() {
	s.histories.keep(s.named)
	s.model.KeepNodes(func(name string) bool {
		if !s.named("", name) {
			s.announce(name)
		}
		return s.named("", name)
	})
	s.listed = nil
}

func (s *nodeSink) announce(name string) { s.changes.announce(nodeResource, k8s.Key{Name: name}) }

// reaches waits a moment for the watch to get to a revision.
func (s *nodeSink) reaches(ctx context.Context, floor uint64) bool {
	there := func(context.Context) (bool, error) { return s.reached.Load() >= floor, nil }
	return floor == 0 || wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Second, true, there) == nil
}
