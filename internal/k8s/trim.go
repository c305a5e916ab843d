package k8s

import (
	"errors"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A shape copies the next JSON value, less what Berth never reads, and reports whether it is worth keeping.
type shape func(*trimmer) bool

// A trimmer copies JSON in one pass, without building it in memory.
type trimmer struct {
	dec *jsontext.Decoder
	out []byte
}

var trimmers = sync.Pool{New: func() any { return new(trimmer) }}

// trim gives what a cache keeps of an object. It goes by shape and knows no kinds. The items of a list
// lack their apiVersion and kind, so it writes those of the resource.
func trim(data []byte, resource Resource) ([]byte, error) {
	t := trimmers.Get().(*trimmer)
	defer trimmers.Put(t)
	t.dec, t.out = borrowDecoder(data), t.out[:0]
	defer decoders.Put(t.dec)
	if t.dec.PeekKind() != '{' || !t.members(topLevel) || t.dec.StackDepth() != 0 {
		return nil, errors.New("the cluster sent a malformed object")
	}
	head := `{"apiVersion":"` + resource.GroupVersion().String() + `","kind":"` + resource.Kind + `",`
	return append(append(make([]byte, 0, len(head)+len(t.out)-1), head...), t.out[1:]...), nil
}

func topLevel(name []byte) shape {
	switch string(name) {
	case `"apiVersion"`, `"kind"`:
		return drop
	case `"metadata"`:
		return objectMeta
	case `"status"`:
		return keep
	}
	return body
}

func objectMeta(t *trimmer) bool {
	return t.members(func(name []byte) shape {
		switch string(name) {
		case `"annotations"`:
			return annotations
		case `"managedFields"`:
			return func(t *trimmer) bool { return t.elements(manager) }
		}
		return keep
	})
}

func annotations(t *trimmer) bool {
	return t.members(func(name []byte) shape {
		if string(name) == `"kubectl.kubernetes.io/last-applied-configuration"` {
			return drop
		}
		return keep
	})
}

// body keeps everything but the bulk of containers and volumes, however deep they lie.
func body(t *trimmer) bool {
	if t.dec.PeekKind() == '[' {
		t.elements(body)
		return true
	}
	t.members(func(name []byte) shape {
		switch string(name) {
		case `"containers"`, `"initContainers"`:
			return containers
		case `"volumes"`:
			return volumes
		}
		return body
	})
	return true
}

func containers(t *trimmer) bool {
	t.elements(func(t *trimmer) bool {
		t.members(func(name []byte) shape {
			switch string(name) {
			case `"name"`, `"resources"`, `"ports"`, `"restartPolicy"`:
				return keep
			}
			return drop
		})
		return true
	})
	return true
}

func volumes(t *trimmer) bool {
	t.elements(func(t *trimmer) bool {
		claim := false
		t.members(func(name []byte) shape {
			claim = claim || string(name) == `"persistentVolumeClaim"` || string(name) == `"ephemeral"` || string(name) == `"dataVolume"`
			return keep
		})
		return claim
	})
	return true
}

func keep(t *trimmer) bool {
	value, _ := t.dec.ReadValue()
	t.out = append(t.out, value...)
	return true
}

func drop(t *trimmer) bool {
	_, _ = t.dec.ReadValue()
	return false
}

// members copies an object, each member in the shape chosen for its quoted name, and reports whether
// any is left. A value of another type is copied whole.
func (t *trimmer) members(choose func(name []byte) shape) bool {
	return t.sequence('{', '}', func(t *trimmer) bool {
		name, _ := t.dec.ReadValue()
		t.out = append(append(t.out, name...), ':')
		return choose(name)(t)
	})
}

// elements is members for an array.
func (t *trimmer) elements(each shape) bool { return t.sequence('[', ']', each) }

func (t *trimmer) sequence(opening, closing byte, each shape) bool {
	if t.dec.PeekKind() != jsontext.Kind(opening) {
		return keep(t)
	}
	_, _ = t.dec.ReadToken()
	t.out = append(t.out, opening)
	start := len(t.out)
	for more(t.dec) {
		mark, offset := len(t.out), t.dec.InputOffset()
		if mark > start {
			t.out = append(t.out, ',')
		}
		if !each(t) {
			t.out = t.out[:mark]
		}
		if t.dec.InputOffset() == offset {
			break // malformed
		}
	}
	t.out = append(t.out, closing)
	return len(t.out) > start+1
}
