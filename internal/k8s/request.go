package k8s

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	jsonType   = "application/json"
	maxRetries = 4
)

// A request is one call to the API server. Its path is not escaped yet.
type request struct {
	method, path        string
	query               url.Values
	accept, contentType string
	body                []byte
	// stores marks a request that may have changed the cluster even though no answer came.
	stores bool
}

// open sends a request and returns a successful response. It waits out a 429 while time allows.
// It trusts that impersonation is honoured: see admit.
func (c *Cluster) open(ctx context.Context, caller Caller, r request) (*http.Response, error) {
	conn, err := c.connect()
	if err != nil {
		return nil, err
	}
	for attempt := 0; ; attempt++ {
		req, err := r.build(ctx, conn.base)
		if err != nil {
			return nil, err
		}
		resp, err := conn.roundTrip(caller, req)
		if err != nil {
			return nil, err
		}
		if resp.StatusCode < http.StatusMultipleChoices {
			return resp, nil
		}
		refusal := statusError(resp)
		if resp.StatusCode != http.StatusTooManyRequests || attempt == maxRetries || !waitToRetry(ctx, resp) {
			return nil, refusal
		}
	}
}

func (r request) build(ctx context.Context, base *url.URL) (*http.Request, error) {
	address := *base
	address.Path, address.RawPath = strings.TrimSuffix(base.Path, "/")+r.path, ""
	address.RawQuery = r.query.Encode()
	req, err := http.NewRequestWithContext(ctx, r.method, address.String(), bytes.NewReader(r.body))
	if err != nil {
		return nil, fmt.Errorf("build a request: %w", err)
	}
	req.Header.Set("User-Agent", userAgent)
	req.Header.Set("Accept", cmp.Or(r.accept, jsonType))
	if r.body != nil {
		req.Header.Set("Content-Type", cmp.Or(r.contentType, jsonType))
	}
	return req, nil
}

func waitToRetry(ctx context.Context, resp *http.Response) bool {
	seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
	delay := wait.Jitter(max(time.Duration(seconds)*time.Second, 250*time.Millisecond), 0.2)
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < delay+time.Second {
		return false
	}
	return Sleep(ctx, delay) == nil
}

var bodyBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// fetch makes a request within the time limit, and reads the whole reply.
func (c *Cluster) fetch(ctx context.Context, caller Caller, r request) ([]byte, http.Header, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	resp, err := c.open(ctx, caller, r)
	if err != nil {
		return nil, nil, c.explain(err, caller, r.stores)
	}
	defer discard(resp.Body)
	buffer := bodyBuffers.Get().(*bytes.Buffer)
	defer bodyBuffers.Put(buffer)
	buffer.Reset()
	if _, err := buffer.ReadFrom(resp.Body); err != nil {
		return nil, nil, c.explain(err, caller, r.stores)
	}
	return bytes.Clone(buffer.Bytes()), resp.Header, nil
}

// fetchAs is fetch for a reply that is decoded as a T.
func fetchAs[T any](ctx context.Context, c *Cluster, caller Caller, r request) (T, error) {
	var reply T
	body, _, err := c.fetch(ctx, caller, r)
	if err == nil {
		err = c.explain(json.Unmarshal(body, &reply), caller, false)
	}
	return reply, err
}

func discard(body io.Closer) { _ = body.Close() }

// Sleep pauses between calls to a cluster. If ctx ends first, it says why.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
