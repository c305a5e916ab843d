package k8s

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// lenient skips checks that the API server has made already.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// newDynamicClient is client-go's, with a decoder that reads an object once. The stock one reads it
// several times over, in the reply to a patch and again in the watch, which an edit's time cannot afford.
func newDynamicClient(config *rest.Config, client *http.Client) (dynamic.Interface, error) {
	config = dynamic.ConfigFor(config)
	config.NegotiatedSerializer = onePassCodecs{config.NegotiatedSerializer}
	restClient, err := rest.UnversionedRESTClientForConfigAndClient(config, client)
	return dynamic.New(restClient), err
}

type onePassCodecs struct{ runtime.NegotiatedSerializer }

func (c onePassCodecs) SupportedMediaTypes() []runtime.SerializerInfo {
	types := slices.Clone(c.NegotiatedSerializer.SupportedMediaTypes())
	for i, info := range types {
		if info.MediaType == runtime.ContentTypeJSON {
			stream := *info.StreamSerializer
			stream.Serializer = onePass{stream.Serializer}
			types[i].Serializer, types[i].StreamSerializer = onePass{info.Serializer}, &stream
		}
	}
	return types
}

// onePass decodes objects and watch events. Lists, a Status and whatever is malformed are left to client-go.
type onePass struct{ runtime.Serializer }

func (s onePass) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	switch target := into.(type) {
	case *metav1.WatchEvent:
		if json.Unmarshal(data, target, lenient) == nil {
			return target, nil, nil
		}
	case *unstructured.Unstructured, nil:
		obj, given := into.(*unstructured.Unstructured)
		if !given {
			obj = &unstructured.Unstructured{}
		}
		if obj.Object = decodeContent(data); obj.GetKind() != "" && obj.GetKind() != "Status" {
			return obj, new(obj.GroupVersionKind()), nil
		}
	}
	return s.Serializer.Decode(data, defaults, into)
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// decodeContent gives a JSON object in unstructured form, where whole numbers are int64. It is nil for anything else.
func decodeContent(data []byte) map[string]any {
	dec := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(dec)
	dec.Reset(bytes.NewBuffer(data), lenient)
	value, err := decodeValue(dec)
	if err != nil {
		return nil
	}
	return members(value)
}

func decodeValue(dec *jsontext.Decoder) (any, error) {
	token, err := dec.ReadToken()
	switch byte(token.Kind()) {
	case '{':
		return decodeMembers(dec)
	case '[':
		return decodeElements(dec)
	case '"':
		return token.String(), nil
	case '0':
		text := token.String()
		if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
			return whole, nil
		}
		return strconv.ParseFloat(text, 64)
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, err
}

func decodeMembers(dec *jsontext.Decoder) (map[string]any, error) {
	object := map[string]any{}
	for {
		token, err := dec.ReadToken()
		if err != nil || token.Kind() == '}' {
			return object, err
		}
		name := token.String()
		if object[name], err = decodeValue(dec); err != nil {
			return nil, err
		}
	}
}

func decodeElements(dec *jsontext.Decoder) ([]any, error) {
	elements := []any{}
	for dec.PeekKind() != ']' {
		element, err := decodeValue(dec)
		if err != nil {
			return nil, err
		}
		elements = append(elements, element)
	}
	_, err := dec.ReadToken()
	return elements, err
}
