package k8s

import (
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// An eventReader gives the next event of a watch, or io.EOF when the server has ended it in good order.
type eventReader func() (watch.EventType, item, error)

func readEvents(resp *http.Response) eventReader {
	if isProtobuf(resp) {
		return protobufEvents(resp.Body)
	}
	return jsonEvents(resp.Body)
}

func jsonEvents(body io.Reader) eventReader {
	dec := jsontext.NewDecoder(body, lenient)
	var object []byte
	return func() (kind watch.EventType, _ item, _ error) {
		err := readMembers(dec, func(name string) error {
			if name == "type" {
				return json.UnmarshalDecode(dec, &kind)
			}
			value, err := dec.ReadValue()
			if name == "object" {
				object = append(object[:0], value...)
			}
			return err
		})
		return kind, item{data: object}, err
	}
}

// handle passes an event on, and gives the resource version from which the watch can be resumed.
func (f feed) handle(kind watch.EventType, it item) (string, error) {
	switch kind {
	case watch.Added, watch.Modified, watch.Deleted:
		return f.deliver(it, kind == watch.Deleted)
	case watch.Bookmark:
		var mark metav1.PartialObjectMetadata
		err := it.decode(&mark)
		return mark.ResourceVersion, err
	case watch.Error:
		var status metav1.Status
		if err := it.decode(&status); err != nil {
			return "", fmt.Errorf("decode a watch error: %w", err)
		}
		return "", &apierrors.StatusError{ErrStatus: status}
	}
	return "", fmt.Errorf("unknown watch event %q", kind)
}
