package inventory

import (
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/k8s"
	"berth/internal/kinds"
	"berth/internal/patch"
)

// A history is that of one state of an object. It is parsed when it is first asked for, so a watch pays nothing.
type history struct {
	k8s.Key
	// entries are newest first, and lack their changes.
	entries func() []patch.Entry
	// text is the annotation, where a watch has given it unparsed.
	text string
}

func newHistory(key k8s.Key, content func() map[string]any) *history {
	return &history{Key: key, entries: sync.OnceValue(func() []patch.Entry {
		entries := slices.Clone(patch.SkimHistory(&kinds.Object{Content: content()}).Entries)
		for i := range entries {
			entries[i].Changes = nil
		}
		return entries
	})}
}

// A historyTable holds the histories of one watch's objects. Its zero value is empty.
type historyTable struct {
	mu    sync.Mutex
	byKey map[k8s.Key]*history
	// edited, if set, is told of each history that changes or goes.
	edited func(k8s.Key)
}

func (t *historyTable) onEdit(edited func(k8s.Key)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.edited = edited
}

// set takes nil for an object that is gone, or that has no history.
func (t *historyTable) set(key k8s.Key, h *history) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if old := t.byKey[key]; t.edited != nil && old != h && (old == nil || h == nil || old.text != h.text) {
		t.edited(key)
	}
	if h == nil {
		delete(t.byKey, key)
		return
	}
	if t.byKey == nil {
		t.byKey = map[k8s.Key]*history{}
	}
	t.byKey[key] = h
}

// observe follows a cache.
func (t *historyTable) observe(key k8s.Key, obj *k8s.Object) {
	if obj == nil {
		t.set(key, nil)
	} else {
		t.set(key, newHistory(key, obj.Content))
	}
}

// Set keeps no more of an object than its history needs.
func (t *historyTable) Set(obj metav1.Object) {
	text, uid := obj.GetAnnotations()[patch.HistoryAnnotation], string(obj.GetUID())
	if text == "" {
		t.set(keyOf(obj), nil)
		return
	}
	h := newHistory(keyOf(obj), func() map[string]any {
		return map[string]any{"metadata": map[string]any{"uid": uid, "annotations": map[string]any{patch.HistoryAnnotation: text}}}
	})
	h.text = text
	t.set(h.Key, h)
}

func (t *historyTable) Remove(namespace, name string) {
	t.set(k8s.Key{Namespace: namespace, Name: name}, nil)
}

func (t *historyTable) Keep(named func(namespace, name string) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.byKey, func(key k8s.Key, _ *history) bool { return !named(key.Namespace, key.Name) })
}

func (t *historyTable) all() []*history {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Values(t.byKey))
}

func keyOf(obj metav1.Object) k8s.Key {
	return k8s.Key{Namespace: obj.GetNamespace(), Name: obj.GetName()}
}
