package async

import "sync"

// A Memo works out the value of each key once, for any number of goroutines. The zero value is empty.
type Memo[K comparable, V any] struct{ values sync.Map }

// Get gives a key's value. The first to ask for it works it out, and the others wait.
func (m *Memo[K, V]) Get(key K, work func() V) V {
	once, found := m.values.Load(key)
	if !found {
		once, _ = m.values.LoadOrStore(key, sync.OnceValue(work))
	}
	return once.(func() V)()
}
