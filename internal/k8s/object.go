package k8s

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// lenient skips checks that the API server has made already.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// An Object is a snapshot of one object. It never changes, and is shared between goroutines.
type Object struct {
	Key
	UID, ResourceVersion string

	data       []byte
	controller schema.GroupKind
	// serial tells this snapshot's memos from those of all others.
	serial uint64
	memos  *memos
}

var serials atomic.Uint64

// An envelope is the little of an object that this package reads for itself.
type envelope struct {
	Metadata metadata `json:"metadata"`
}

type metadata struct {
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	UID             string `json:"uid"`
	ResourceVersion string `json:"resourceVersion"`
	OwnerReferences []struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Controller bool   `json:"controller"`
	} `json:"ownerReferences"`
}

// newObject keeps data, which it checks to be JSON so that Content cannot fail.
func newObject(data []byte) (*Object, error) {
	var e envelope
	if err := json.Unmarshal(data, &e, lenient); err != nil {
		return nil, fmt.Errorf("decode an object: %w", err)
	}
	m := e.Metadata
	if m.Name == "" {
		return nil, errors.New("the reply is not a Kubernetes object")
	}
	o := &Object{Key: Key{m.Namespace, m.Name}, UID: m.UID, ResourceVersion: m.ResourceVersion, data: data, serial: serials.Add(1)}
	for _, owner := range m.OwnerReferences {
		if owner.Controller {
			o.controller = schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
		}
	}
	return o, nil
}

func newTrimmedObject(data []byte, resource Resource) (*Object, error) {
	kept, err := trim(data, resource)
	if err != nil {
		return nil, err
	}
	return newObject(kept)
}

// Controller is the kind of the object's controlling owner, or empty.
func (o *Object) Controller() schema.GroupKind { return o.controller }

// Content gives a private copy in unstructured form: whole numbers are int64.
func (o *Object) Content() map[string]any {
	dec := borrowDecoder(o.data)
	defer decoders.Put(dec)
	content, _ := decodeValue(dec).(map[string]any)
	return content
}

// Memo gives the bytes that build made for this snapshot and key, while there is room to remember them.
// The caller must not change them.
func (o *Object) Memo(key string, build func() ([]byte, error)) ([]byte, error) {
	if o.memos == nil {
		return build()
	}
	return o.memos.get(memoKey{o.serial, key}, build)
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

func borrowDecoder(data []byte) *jsontext.Decoder {
	dec := decoders.Get().(*jsontext.Decoder)
	dec.Reset(bytes.NewBuffer(data), lenient)
	return dec
}

// decodeValue reads JSON that is known to be valid.
func decodeValue(dec *jsontext.Decoder) any {
	token, _ := dec.ReadToken()
	switch byte(token.Kind()) {
	case '{':
		members := map[string]any{}
		for more(dec) {
			token, _ := dec.ReadToken()
			name := token.String()
			members[name] = decodeValue(dec)
		}
		return members
	case '[':
		elements := []any{}
		for more(dec) {
			elements = append(elements, decodeValue(dec))
		}
		return elements
	case '"':
		return token.String()
	case '0':
		return decodeNumber(token.String())
	case 't', 'f':
		return token.Bool()
	}
	return nil
}

func decodeNumber(text string) any {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return whole
	}
	fraction, _ := strconv.ParseFloat(text, 64)
	return fraction
}

// more reports whether the open object or array goes on, and consumes its end if not.
// It is false on an error too, which leaves the decoder's depth above what it should be.
func more(dec *jsontext.Decoder) bool {
	if kind := dec.PeekKind(); kind != '}' && kind != ']' && kind != 0 {
		return true
	}
	_, _ = dec.ReadToken()
	return false
}
