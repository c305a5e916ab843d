package offline

import (
	"encoding/json"
	"errors"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"berth/internal/k8s"
)

// Context is the cluster as the registry takes it.
func (c *Cluster) Context() k8s.Context {
	return k8s.Context{
		Name: c.Header.Cluster, Namespace: c.Header.Namespace,
		Files: &k8s.Files{Server: c.handler(), Time: c.Header.Time, Reduced: c.Header.Format > 0, Lacks: c.lacks},
	}
}

// handler answers the reads that Berth sends to an API server, in JSON.
func (c *Cluster) handler() http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, answer func(*http.Request) (any, error)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			body, err := answer(r)
			reply(w, body, err)
		})
	}
	handle("/", func(r *http.Request) (any, error) {
		if r.Method == http.MethodGet {
			return nil, errNotServed
		}
		return nil, apierrors.NewMethodNotSupported(schema.GroupResource{Resource: "files"}, r.Method)
	})
	handle("GET /livez", func(*http.Request) (any, error) { return "ok", nil })
	handle("GET /version", func(*http.Request) (any, error) { return version.Info{GitVersion: c.Header.Version}, nil })
	handle("GET /api", func(*http.Request) (any, error) { return metav1.APIVersions{Versions: []string{"v1"}}, nil })
	handle("GET /apis", c.groups)
	for _, root := range []string{"GET /api/{version}", "GET /apis/{group}/{version}"} {
		handle(root, c.discover)
		for _, scope := range []string{"", "/namespaces/{namespace}"} {
			mux.HandleFunc(root+scope+"/{resource}", c.list)
			handle(root+scope+"/{resource}/{name}", c.get)
		}
	}
	handle("POST /apis/authentication.k8s.io/v1/selfsubjectreviews", reviewSelf)
	handle("POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews", c.reviewAccess)
	handle("POST /apis/authorization.k8s.io/v1/selfsubjectrulesreviews", c.reviewRules)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			reply(w, nil, apierrors.NewUnauthorized("files know no token"))
			return
		}
		mux.ServeHTTP(w, r)
	})
}

var errNotServed = refusal(http.StatusNotFound, metav1.StatusReasonNotFound, "the files hold no such kind")

func refusal(code int32, reason metav1.StatusReason, message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message}}
}

func reply(w http.ResponseWriter, body any, err error) {
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		failure, isStatus := errors.AsType[*apierrors.StatusError](err)
		if !isStatus {
			failure = apierrors.NewBadRequest(err.Error())
		}
		status := failure.ErrStatus
		status.APIVersion, status.Kind = "v1", "Status"
		w.WriteHeader(int(status.Code))
		body = status
	}
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has left
}
