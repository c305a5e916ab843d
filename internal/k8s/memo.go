package k8s

import (
	"bytes"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	memoBudget = 8 << 20
	// memoOverhead is about what an entry costs beside its bytes.
	memoOverhead = 160
)

type memoKey struct {
	snapshot uint64
	name     string
}

// memos remembers what was built from cached objects, within a budget of bytes for all clusters.
type memos struct {
	mu      sync.Mutex
	entries *simplelru.LRU[memoKey, []byte]
	room    int
}

func newMemos(budget int) *memos {
	entries, _ := simplelru.NewLRU[memoKey, []byte](math.MaxInt, nil) // fails only for a size below 1
	return &memos{entries: entries, room: budget}
}

func (m *memos) get(key memoKey, build func() ([]byte, error)) ([]byte, error) {
	m.mu.Lock()
	value, ok := m.entries.Get(key)
	m.mu.Unlock()
	if ok {
		return value, nil
	}
	value, err := build()
	if err == nil {
		m.add(key, bytes.Clone(value))
	}
	return value, err
}

func (m *memos) add(key memoKey, value []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries.Contains(key) {
		return
	}
	m.entries.Add(key, value)
	m.room -= memoCost(key, value)
	for m.room < 0 {
		key, value, _ := m.entries.RemoveOldest()
		m.room += memoCost(key, value)
	}
}

func memoCost(key memoKey, value []byte) int { return memoOverhead + len(key.name) + cap(value) }
