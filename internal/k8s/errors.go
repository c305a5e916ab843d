package k8s

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/i18n"
	"berth/internal/problem"
)

// Explain turns an error from one of client-go's clients into a *problem.Error. Nil stays nil.
func (c *Cluster) Explain(caller Caller, err error) error { return c.explain(err, caller, false) }

func (c *Cluster) explain(err error, caller Caller, stores bool) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*problem.Error](err); ok {
		return refusal
	}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return c.explainStatus(status.ErrStatus, caller, stores).Because(status)
	}
	return c.explainSilence(err, stores).Because(err)
}

func (c *Cluster) explainSilence(err error, stores bool) *problem.Error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // the request's URL tells the caller nothing
	}
	dial, ok := errors.AsType[*net.OpError](err)
	neverSent := ok && dial.Op == "dial"
	switch {
	case stores && !neverSent:
		return c.mayBeStored(err.Error())
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return problem.New(problem.ClusterUnavailable, "the cluster %q did not answer in time", c.name)
	default:
		return problem.New(problem.ClusterUnavailable, "the cluster %q cannot be reached: %s", c.name, err.Error())
	}
}

func (c *Cluster) mayBeStored(why string) *problem.Error {
	return problem.New(problem.ClusterUnavailable,
		"the cluster %q did not confirm the write (%s), so it may have been stored; read the object again, or repeat the request with the same basis",
		c.name, why)
}

func (c *Cluster) explainStatus(status metav1.Status, caller Caller, stores bool) *problem.Error {
	words, code := status.Message, int(status.Code)
	if _, unknown, ok := strings.Cut(words, "strict decoding error: "); ok {
		return problem.New(problem.NotStored, "the cluster would drop part of this change (%s); its schema for this kind has no such field", unknown)
	}
	switch {
	case code == http.StatusForbidden && c.FromFiles():
		return &problem.Error{Reason: problem.Forbidden, Msg: c.Lacks(schema.GroupResource{Group: status.Details.Group, Resource: status.Details.Kind})}
	case code == http.StatusForbidden:
		return problem.New(problem.Forbidden, "the cluster refused: %s", words)
	// A webhook chooses its own status code, which must not pass for a conflict or a missing object.
	case strings.HasPrefix(words, "admission webhook "), code == http.StatusBadRequest, code == http.StatusUnprocessableEntity:
		return rejected(status)
	case code == http.StatusUnauthorized && caller.Token != "":
		return problem.New(problem.Unauthorized, "the cluster %q does not accept this token; sign in with a valid one", c.name)
	case code == http.StatusUnauthorized:
		return problem.New(problem.ClusterUnavailable, "the cluster %q does not accept the kubeconfig's credentials; renew them", c.name)
	case code == http.StatusNotFound && (status.Details == nil || status.Details.Name == "" || len(status.Details.Causes) > 0):
		return problem.New(problem.KindNotFound, "the cluster %q does not serve this kind now; its CRD may have been removed", c.name)
	case code == http.StatusTooManyRequests:
		return problem.New(problem.TooManyRequests, "the cluster %q is busy and asks to try again later: %s", c.name, words)
	case plainReasons[code] != "":
		return &problem.Error{Reason: plainReasons[code], Msg: i18n.Raw(words)}
	case stores && code >= http.StatusInternalServerError && !strings.Contains(words, "failed calling webhook"):
		return c.mayBeStored(words)
	default:
		return problem.New(problem.ClusterUnavailable, "the cluster %q failed to answer: %s", c.name, words)
	}
}

// plainReasons are the refusals for which the API server's own words are enough.
var plainReasons = map[int]problem.Reason{
	http.StatusNotFound:              problem.NotFound,
	http.StatusConflict:              problem.Conflict,
	http.StatusRequestEntityTooLarge: problem.TooLarge,
	http.StatusMethodNotAllowed:      problem.Unsupported,
	http.StatusUnsupportedMediaType:  problem.Unsupported,
}

func rejected(status metav1.Status) *problem.Error {
	refusal := problem.New(problem.Invalid, "the cluster rejected it: %s", status.Message)
	if status.Details != nil {
		for _, cause := range status.Details.Causes {
			if cause.Field != "" {
				refusal.Fields = append(refusal.Fields, problem.Field{Field: cause.Field, Msg: i18n.Raw(cause.Message)})
			}
		}
	}
	return refusal
}
