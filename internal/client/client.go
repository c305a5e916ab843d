// Package client calls Berth's API, in this process or at a running Berth. A refusal comes back as a *problem.Error.
package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/i18n"
	"berth/internal/inprocess"
	"berth/internal/k8s"
	"berth/internal/problem"
)

const (
	// loadPatience is how long a cluster may take to load, and busyPatience how long a busy server is waited for.
	loadPatience = 10 * time.Minute
	busyPatience = 30 * time.Second
	maxRefusal   = 16 << 20
)

// A Client is one caller of one Berth.
type Client struct {
	Token string

	base string
	http *http.Client
}

// Remote calls the Berth at an address, which may end in a base path.
func Remote(address, token string) (*Client, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.User != nil {
		return nil, errors.New("the address of a Berth is http://HOST or https://HOST, with its port and base path if it has them, and no user")
	}
	base.RawQuery, base.Fragment = "", ""
	return newClient(base.String(), token, http.DefaultTransport), nil
}

// InProcess calls a handler in this process, for as long as the process lasts.
func InProcess(handler http.Handler, basePath string) *Client {
	return newClient(inprocess.URL+basePath, "", &http.Transport{DialContext: inprocess.Serve(handler).Dial, DisableCompression: true})
}

func newClient(base, token string, transport http.RoundTripper) *Client {
	return &Client{Token: token, base: strings.TrimRight(base, "/"), http: &http.Client{
		Transport: transport,
		// A redirect would carry the token to wherever it points.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// A Request is a GET, or with a Body a POST.
type Request struct {
	// Path is escaped already.
	Path  string
	Query url.Values
	// Body is sent as JSON.
	Body any
	// Accept is the media type wanted, if that is not JSON.
	Accept string
}

// Open gives a reply of status 200, whose body is to be closed. It asks again for as long as it is told to:
// a refusal with Retry-After has changed nothing.
func (c *Client) Open(ctx context.Context, r Request) (*http.Response, error) {
	for began := time.Now(); ; {
		response, err := c.send(ctx, r)
		if err != nil || response.StatusCode == http.StatusOK {
			return response, err
		}
		refusal := c.refusal(response)
		patience := loadPatience
		if response.StatusCode == http.StatusTooManyRequests {
			patience = busyPatience
		}
		_, fromBerth := errors.AsType[*problem.Error](refusal)
		seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
		pause := time.Duration(max(seconds, 1)) * time.Second
		if !fromBerth || err != nil || time.Since(began)+pause > patience {
			return nil, refusal
		}
		if err := k8s.Sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

func (c *Client) send(ctx context.Context, r Request) (*http.Response, error) {
	method := http.MethodGet
	var body []byte
	var err error
	if r.Body != nil {
		method = http.MethodPost
		if body, err = json.Marshal(r.Body); err != nil {
			return nil, fmt.Errorf("encode the request: %w", err)
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+r.Path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = r.Query.Encode()
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Accept", cmp.Or(r.Accept, "application/json"))
	request.Header.Set("Accept-Language", string(i18n.English.For(i18n.CLI)))
	if r.Body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("no answer from %s: %w", c.base, failed.Err)
	}
	return response, err
}

// refusal reads a failure. Its Data, if it has any, is a jsontext.Value.
func (c *Client) refusal(response *http.Response) error {
	defer response.Body.Close()
	if to := response.Header.Get("Location"); to != "" {
		return fmt.Errorf("%s redirects to %s, and the token is not sent on; give the address that Berth itself answers at", c.base, to)
	}
	var failure struct {
		Msg    i18n.Text       `json:"msg"`
		Reason problem.Reason  `json:"reason"`
		Fields []problem.Field `json:"fields"`
		Data   jsontext.Value  `json:"data"`
	}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxRefusal), &failure); err != nil || failure.Reason == "" || failure.Msg.IsZero() {
		return fmt.Errorf("%s answered %s, and not as Berth does", c.base, response.Status)
	}
	return &problem.Error{Reason: failure.Reason, Msg: failure.Msg, Fields: failure.Fields, Data: failure.Data}
}
