package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// A Client calls one Berth with one token.
type Client struct {
	URL, Bearer string
	// Header is added to every request.
	Header http.Header
}

// Observe sees every reply, if it is set before the first call.
var Observe func(*http.Request, *Response)

// A Response is a reply, or with Code 0, the failure to get one.
type Response struct {
	Code   int
	Header http.Header
	Body   []byte
	Reason string
	Msg    string
	Fields []struct{ Field, Msg string }
	Data   json.RawMessage
}

// Get sends a GET.
func (c *Client) Get(path string) *Response { return c.Do(http.MethodGet, path, "") }

// Post sends a POST. A string body is YAML or JSON, such as {key: gpu}; any other value is encoded as JSON.
func (c *Client) Post(path string, body any) *Response {
	encoded, err := json.Marshal(body)
	if text, isText := body.(string); isText {
		encoded, err = yaml.YAMLToJSON([]byte(text))
	}
	if err != nil {
		return &Response{Msg: err.Error()}
	}
	return c.Do(http.MethodPost, path, string(encoded))
}

// Do sends a body byte for byte.
func (c *Client) Do(method, path, body string) *Response {
	request, err := c.Request(context.Background(), method, path, body)
	if err != nil {
		return &Response{Msg: err.Error()}
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return &Response{Msg: err.Error()}
	}
	defer reply.Body.Close()
	r := &Response{}
	content, err := io.ReadAll(reply.Body)
	if err != nil {
		return &Response{Msg: err.Error()}
	}
	_ = json.Unmarshal(content, r) // not every route answers JSON
	r.Code, r.Header, r.Body = reply.StatusCode, reply.Header, content
	if Observe != nil {
		Observe(request, r)
	}
	return r
}

// Request prepares a request, for callers that stream the reply.
func (c *Client) Request(ctx context.Context, method, path, body string) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if c.Header != nil {
		request.Header = c.Header.Clone()
	}
	if c.Bearer != "" {
		request.Header.Set("Authorization", "Bearer "+c.Bearer)
	}
	return request, nil
}

func (r *Response) String() string {
	return fmt.Sprintf("%d %.2000s", r.Code, cmp.Or(string(r.Body), r.Msg))
}

// OK ends the test unless the request succeeded.
func (r *Response) OK(t testing.TB) *Response {
	t.Helper()
	if r.Code != http.StatusOK {
		t.Fatalf("want 200, got %s", r)
	}
	return r
}

// Refused ends the test unless the request was refused with this status and reason, in words that hold each mention.
func (r *Response) Refused(t testing.TB, code int, reason string, mentions ...string) *Response {
	t.Helper()
	if r.Code != code || r.Reason != reason {
		t.Fatalf("want %d %s, got %s", code, reason, r)
	}
	for _, mention := range mentions {
		if !strings.Contains(r.Msg, mention) {
			t.Fatalf("the refusal does not mention %q: %s", mention, r)
		}
	}
	return r
}

// Into decodes the reply's data.
func (r *Response) Into(t testing.TB, into any) {
	t.Helper()
	if err := json.Unmarshal(r.Data, into); err != nil {
		t.Fatalf("decode %s: %v", r, err)
	}
}

// At returns a part of the reply's data by a dotted path, such as "rows.0.key", or nil.
func (r *Response) At(path string) any {
	var node any
	_ = json.Unmarshal(r.Data, &node) // no data has no parts
	return At(node, path)
}

// At follows dotted keys and list indexes into decoded JSON.
func At(node any, path string) any {
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		list, _ := node.([]any)
		if index, err := strconv.Atoi(step); err == nil && index < len(list) {
			node = list[index]
		} else {
			fields, _ := node.(map[string]any)
			node = fields[step]
		}
	}
	return node
}

// An Object is the address of one object.
type Object struct{ Cluster, APIVersion, Kind, Namespace, Name string }

// Path is the URL path of an action on the object. The action may carry a query: "add_taints?confirm=true".
func (o Object) Path(action string) string {
	group, version, grouped := strings.Cut(o.APIVersion, "/")
	if !grouped {
		group, version = "core", o.APIVersion
	}
	action, query, _ := strings.Cut(action, "?")
	return strings.TrimSuffix(fmt.Sprintf("/k8s/cluster/%s/%s/group/%s/version/%s/%s/ns/%s/name/%s?%s",
		url.PathEscape(o.Cluster), o.Kind, group, version, action, cmp.Or(o.Namespace, "-"), o.Name, query), "?")
}
