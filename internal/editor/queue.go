package editor

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/k8s"
	"berth/internal/problem"
)

// queues lets this process's writers of one object take turns, rather than conflict with each other.
type queues struct {
	mu    sync.Mutex
	byKey map[queueKey]*queue
}

type queueKey struct {
	cluster *k8s.Cluster
	kind    schema.GroupKind
	object  k8s.Key
}

type queue struct {
	turn    chan struct{}
	members int
	// timedOut is when a write last ran out of time. It belongs to whoever has the turn.
	timedOut time.Time
}

// enter waits for the subject's turn. A queue exists only while someone is in it. Those who waited behind
// a write that timed out are refused, since they would wait as long again.
func (q *queues) enter(ctx context.Context, s *subject) (leave func(outcome error), err error) {
	key := queueKey{s.cluster, s.ref.GroupKind(), k8s.Key{Namespace: s.ref.Namespace, Name: s.ref.Name}}
	waiting, arrived := q.count(key, +1), time.Now()
	select {
	case waiting.turn <- struct{}{}:
		if waiting.timedOut.After(arrived) {
			<-waiting.turn
			break
		}
		return func(outcome error) {
			if errors.Is(outcome, context.DeadlineExceeded) {
				waiting.timedOut = time.Now()
			}
			<-waiting.turn
			q.count(key, -1)
		}, nil
	case <-ctx.Done():
	}
	q.count(key, -1)
	return nil, problem.New(problem.ClusterUnavailable, "earlier writes to this object have not finished; nothing was written, so try again")
}

func (q *queues) count(key queueKey, change int) *queue {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.byKey == nil {
		q.byKey = map[queueKey]*queue{}
	}
	waiting := q.byKey[key]
	if waiting == nil {
		waiting = &queue{turn: make(chan struct{}, 1)}
		q.byKey[key] = waiting
	}
	if waiting.members += change; waiting.members == 0 {
		delete(q.byKey, key)
	}
	return waiting
}
