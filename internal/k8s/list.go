package k8s

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/problem"
)

const (
	pageSize = "500"
	// pageTimeout is for the lists that fill caches, which nobody need wait for.
	pageTimeout = time.Minute
)

func (c *Cluster) listAs(ctx context.Context, caller Caller, source Collection, f feed) error {
	if source.Namespace != "" && !isSegment(source.Namespace) {
		return problem.New(problem.NotFound, "there is no namespace named %q", source.Namespace)
	}
	if err := c.admit(ctx, caller); err != nil {
		return err
	}
	_, err := c.list(ctx, caller, source, f, requestTimeout)
	return c.Explain(caller, err)
}

// list delivers a consistent snapshot, one object at a time, and gives its resource version.
func (c *Cluster) list(ctx context.Context, caller Caller, source Collection, f feed, perPage time.Duration) (string, error) {
	query := url.Values{"limit": {pageSize}}
	for {
		page, err := c.listPage(ctx, caller, source.request(f.accept, query), f, perPage)
		if err != nil || page.Continue == "" {
			return page.ResourceVersion, err
		}
		query.Set("continue", page.Continue)
	}
}

func (c *Cluster) listPage(ctx context.Context, caller Caller, r request, f feed, timeout time.Duration) (metav1.ListMeta, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	resp, err := c.open(ctx, caller, r)
	if err != nil {
		return metav1.ListMeta{}, err
	}
	defer discard(resp.Body)
	each := func(it item) error {
		_, err := f.deliver(it, false)
		return err
	}
	if isProtobuf(resp) {
		return readProtobufList(resp.Body, each)
	}
	return readJSONList(resp.Body, each)
}

func isProtobuf(resp *http.Response) bool {
	return strings.HasPrefix(resp.Header.Get("Content-Type"), protobufType)
}

func readJSONList(body io.Reader, each func(item) error) (metav1.ListMeta, error) {
	var page metav1.ListMeta
	dec := jsontext.NewDecoder(body, lenient)
	err := readMembers(dec, func(name string) error {
		switch {
		case name == "metadata":
			return json.UnmarshalDecode(dec, &page)
		case name == "items" && dec.PeekKind() == '[':
			return readItems(dec, each)
		}
		return dec.SkipValue()
	})
	return page, err
}

func readItems(dec *jsontext.Decoder, each func(item) error) error {
	_, err := dec.ReadToken()
	for err == nil && dec.PeekKind() != ']' {
		var data jsontext.Value
		if data, err = dec.ReadValue(); err == nil {
			err = each(item{data: data})
		}
	}
	if err == nil {
		_, err = dec.ReadToken()
	}
	return err
}

// readMembers reads one object from a stream. The callback must consume the value of each member.
func readMembers(dec *jsontext.Decoder, member func(name string) error) error {
	token, err := dec.ReadToken()
	if err == nil && token.Kind() != '{' {
		return errors.New("the reply is not a JSON object")
	}
	for err == nil {
		if token, err = dec.ReadToken(); err != nil || token.Kind() == '}' {
			break
		}
		err = member(token.String())
	}
	return err
}
