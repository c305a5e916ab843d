package k8s

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"berth/internal/problem"
)

func newTransport(config *rest.Config) (http.RoundTripper, error) {
	own, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	bare, err := rest.TransportFor(rest.AnonymousClientConfig(config))
	if err != nil {
		return nil, err
	}
	slots := make(chan struct{}, maxInFlight)
	own, bare = bounded{own, slots}, bounded{bare, slots}
	if config.ExecProvider != nil || config.AuthProvider != nil {
		own = abandonable{own}
	}
	return retryLimited{reconnecting{impersonating{own, bare}}}, nil
}

type callerKey struct{}

func withCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// impersonating signs each request as the caller in its context. It trusts that impersonation is honoured: see admit.
type impersonating struct {
	// own carries the kubeconfig's credentials; bare carries none, and is for callers' own tokens.
	own, bare http.RoundTripper
}

func (t impersonating) RoundTrip(req *http.Request) (*http.Response, error) {
	caller, _ := req.Context().Value(callerKey{}).(Caller)
	switch {
	case caller.Token != "":
		return transport.NewBearerAuthRoundTripper(caller.Token, t.bare).RoundTrip(req)
	case caller.AsKubeconfig:
		return t.own.RoundTrip(req)
	case caller.User == "":
		return nil, problem.New(problem.Unauthorized, "the request is made on nobody's behalf; sign in first")
	}
	as := transport.ImpersonationConfig{UserName: caller.KubernetesUser(), Groups: caller.Groups, Extra: caller.extra()}
	return transport.NewImpersonatingRoundTripper(as, t.own).RoundTrip(req)
}

// retryLimited decides what client-go sends again, which is whatever is answered with a Retry-After header.
// Only a 429 is sure to have stored nothing, and it is waited out only where the deadline leaves time.
type retryLimited struct{ next http.RoundTripper }

func (t retryLimited) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req)
	if err != nil || resp.StatusCode < http.StatusBadRequest {
		return resp, err
	}
	asked, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
	resp.Header.Del("Retry-After")
	if resp.StatusCode != http.StatusTooManyRequests {
		return resp, nil
	}
	seconds := max(asked, 1)
	if deadline, limited := req.Context().Deadline(); limited && time.Until(deadline).Seconds() > float64(seconds)+1 {
		resp.Header.Set("Retry-After", strconv.Itoa(seconds))
	} else if asked > 0 {
		return nil, tooManyRequests(resp, asked)
	}
	return resp, nil
}

// tooManyRequests carries the delay to a job that has the time to wait. The body is a Status or plain text.
func tooManyRequests(resp *http.Response, seconds int) error {
	defer resp.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 4096))
	message, _ := decodeContent(body)["message"].(string)
	return apierrors.NewTooManyRequests(cmp.Or(message, strings.TrimSpace(string(body))), seconds)
}

// reconnecting sends a request that stores nothing once more if its connection breaks. client-go does that
// only for a GET, and a second later, whereas a preview is made of reviews and dry runs.
type reconnecting struct{ next http.RoundTripper }

func (t reconnecting) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req)
	if err == nil || !connectionBroke(err) || !storesNothing(req) {
		return resp, err
	}
	again := req.Clone(req.Context())
	if req.GetBody != nil {
		if again.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return t.next.RoundTrip(again)
}

func connectionBroke(err error) bool {
	op, onSocket := errors.AsType[*net.OpError](err)
	return onSocket && op.Op != "dial" || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err)
}

func storesNothing(req *http.Request) bool {
	isReview := req.Method == http.MethodPost && strings.HasPrefix(path.Base(req.URL.Path), "selfsubject")
	return req.Method == http.MethodGet || isReview || req.URL.Query().Has("dryRun")
}

// bounded limits how many requests wait for the server's answer at once.
type bounded struct {
	next  http.RoundTripper
	slots chan struct{}
}

func (b bounded) RoundTrip(req *http.Request) (*http.Response, error) {
	select {
	case b.slots <- struct{}{}:
		defer func() { <-b.slots }()
		return b.next.RoundTrip(req)
	case <-req.Context().Done():
		return nil, req.Context().Err()
	}
}

// abandonable lets a request end on time though its credential plugin, which takes no deadline, hangs.
type abandonable struct{ next http.RoundTripper }

func (a abandonable) RoundTrip(req *http.Request) (*http.Response, error) {
	type outcome struct {
		resp *http.Response
		err  error
	}
	done := make(chan outcome)
	go func() {
		resp, err := a.next.RoundTrip(req)
		select {
		case done <- outcome{resp, err}:
		case <-req.Context().Done():
			if err == nil {
				_ = resp.Body.Close()
			}
		}
	}()
	select {
	case o := <-done:
		return o.resp, o.err
	case <-req.Context().Done():
		return nil, req.Context().Err()
	}
}
