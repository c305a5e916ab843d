package k8s

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// An Object is a snapshot of one object. It never changes, and is shared between goroutines.
type Object struct {
	Key
	UID, ResourceVersion string

	// data is JSON, which takes a fraction of the memory of the same content in maps.
	data       []byte
	controller schema.GroupKind
	// serial tells this snapshot's memos from those of all others.
	serial uint64
	memos  *memos
}

var serials atomic.Uint64

func newObject(content *unstructured.Unstructured) (*Object, error) {
	if content.GetName() == "" {
		return nil, errors.New("the reply is not a Kubernetes object")
	}
	data, err := json.Marshal(content.Object, lenient)
	if err != nil {
		return nil, fmt.Errorf("encode an object: %w", err)
	}
	o := &Object{
		Key: Key{content.GetNamespace(), content.GetName()}, UID: string(content.GetUID()), ResourceVersion: content.GetResourceVersion(),
		data: data, serial: serials.Add(1),
	}
	if owner := metav1.GetControllerOfNoCopy(content); owner != nil {
		o.controller = schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
	}
	return o, nil
}

func newTrimmedObject(content *unstructured.Unstructured) (*Object, error) {
	trim(content.Object)
	return newObject(content)
}

// Controller is the kind of the object's controlling owner, or empty.
func (o *Object) Controller() schema.GroupKind { return o.controller }

// Content gives a private copy in unstructured form: whole numbers are int64.
func (o *Object) Content() map[string]any { return decodeContent(o.data) }

// Memo gives the bytes that build made for this snapshot and key, while there is room to remember them.
// The caller must not change them.
func (o *Object) Memo(key string, build func() ([]byte, error)) ([]byte, error) {
	if o.memos == nil {
		return build()
	}
	return o.memos.get(memoKey{o.serial, key}, build)
}
