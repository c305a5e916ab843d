package k8s

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"berth/internal/problem"
)

func label(t *testing.T, c *Cluster, caller Caller, ref Ref, value string) (*Object, error) {
	t.Helper()
	obj, _, err := c.Patch(t.Context(), caller, ref, types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{"mark":%q}}}`, value), false)
	return obj.Object, err
}

func markOf(obj *Object) string {
	mark, _, _ := unstructured.NestedString(obj.Content(), "metadata", "labels", "mark")
	return mark
}

func awaitCached(t *testing.T, c *Cluster, caller Caller, ref Ref) (obj *Object) {
	t.Helper()
	eventually(t, "the object is read from the cache", func() (cached bool) {
		var live bool
		var err error
		obj, live, err = c.Read(t.Context(), caller, ref, "")
		return err == nil && !live
	})
	return obj
}

func TestPatchRefusalsKeepTheirCause(t *testing.T) {
	t.Parallel()
	c, ref := connect(t, box.Config), newDeployment(t)
	patch := func(body string) error {
		_, _, err := c.Patch(t.Context(), asKubeconfig, ref, types.StrategicMergePatchType, []byte(body), false)
		return err
	}
	err := patch(`{"metadata": {"resourceVersion": "1"}}`)
	if refused(t, err, problem.Conflict); !apierrors.IsConflict(err) {
		t.Error("the conflict has lost its cause")
	}
	err = patch(`{"spec": {"replicas": -1}}`)
	if refused(t, err, problem.Invalid); problem.From(err).Fields[0].Field != "spec.replicas" {
		t.Errorf("fields: %v", problem.From(err).Fields)
	}
	refused(t, patch(`{"spec": {"colour": "red"}}`), problem.NotStored, "spec.colour")
	ref.Name = "absent"
	refused(t, patch(`{}`), problem.NotFound, "absent")
}

func TestADryRunIsNeitherStoredNorCached(t *testing.T) {
	t.Parallel()
	c, ref := connect(t, box.Config), newDeployment(t)
	awaitCached(t, c, asKubeconfig, ref)
	obj, warnings, err := c.Patch(t.Context(), asKubeconfig, ref, types.MergePatchType,
		[]byte(`{"metadata":{"labels":{"mark":"dry"}},"spec":{"template":{"spec":{"nodeSelector":{"beta.kubernetes.io/os":"linux"}}}}}`), true)
	if must(t, err); markOf(obj.Object) != "dry" || len(warnings) != 1 {
		t.Errorf("mark %q, warnings %q", markOf(obj.Object), warnings)
	}
	stored, err := c.Get(t.Context(), asKubeconfig, ref)
	if must(t, err); markOf(stored)+markOf(awaitCached(t, c, asKubeconfig, ref)) != "" {
		t.Error("the dry run shows")
	}
}

func TestNamesCannotAlterThePath(t *testing.T) {
	t.Parallel()
	c, ref := connect(t, box.Config), newDeployment(t)
	for _, key := range []Key{
		{ref.Namespace, ""}, {ref.Namespace, "web/status"}, {ref.Namespace, "web?x=1"}, {ref.Namespace, "web#x"}, {ref.Namespace, "%77eb"},
		{ref.Namespace, ".."}, {ref.Namespace, "web\n"}, {"", "web"}, {"x/../" + ref.Namespace, "web"}, {ref.Namespace + "/deployments/web?", "x"},
	} {
		_, _, err := c.Read(t.Context(), asKubeconfig, Ref{deployments, key.Namespace, key.Name}, "")
		refused(t, err, problem.NotFound)
	}
	_, _, err := c.Read(t.Context(), asKubeconfig, ref, "yesterday")
	refused(t, err, problem.BadRequest, "after")
}

func TestFailuresOnTheWay(t *testing.T) {
	t.Parallel()
	status := func(code int, message string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Retry-After", map[bool]string{true: "60", false: "0"}[code == http.StatusTooManyRequests])
			w.WriteHeader(code)
			_, _ = fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": %d, "message": %q}`, code, message)
		}
	}
	for _, test := range []struct {
		name   string
		answer http.HandlerFunc
		reason problem.Reason
		words  string
	}{
		{"a long Retry-After is not waited for", status(429, "slow down"), problem.TooManyRequests, "slow down"},
		{"a webhook's code does not pass for a conflict", status(409, `admission webhook "w" denied the request: frozen`), problem.Invalid, "frozen"},
		{"a webhook's 403", status(403, `admission webhook "w" denied the request: frozen`), problem.Forbidden, "frozen"},
		{"a dead webhook stored nothing", status(500, "failed calling webhook"), problem.ClusterUnavailable, "failed to answer"},
		{"a gateway timeout", status(504, "timeout"), problem.ClusterUnavailable, "may have been stored"},
		{"expired credentials", status(401, "Unauthorized"), problem.ClusterUnavailable, "credentials"},
		{"a redirect is not followed", http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP, problem.ClusterUnavailable, "307"},
		{"a reset", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, problem.ClusterUnavailable, "may have been stored"},
		{"silence", func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() }, problem.ClusterUnavailable, "may have been stored"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			relay, c := newRelay(t)
			relay.set(func(w http.ResponseWriter, req *http.Request) bool { test.answer(w, req); return true })
			_, err := label(t, c, asKubeconfig, Ref{deployments, "default", "web"}, "x")
			refused(t, err, test.reason, test.words)
			if n := relay.count("PATCH /apis/apps/v1/namespaces/default/deployments/web"); n != 1 {
				t.Errorf("the patch was sent %d times", n)
			}
		})
	}
}

func TestAShortRetryAfterIsWaitedOut(t *testing.T) {
	t.Parallel()
	relay, c := newRelay(t)
	var turnedAway atomic.Bool
	relay.set(func(w http.ResponseWriter, _ *http.Request) bool {
		if turnedAway.Swap(true) {
			return false
		}
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	obj, err := label(t, c, asKubeconfig, newDeployment(t), "patient")
	if must(t, err); markOf(obj) != "patient" {
		t.Errorf("mark %q", markOf(obj))
	}
}

func TestOnlyWhatStoresNothingIsSentAgainAfterAReset(t *testing.T) {
	t.Parallel()
	relay, c := newRelay(t)
	ref := newDeployment(t)
	var armed atomic.Bool
	relay.set(func(_ http.ResponseWriter, req *http.Request) bool {
		reset := req.Method != http.MethodGet && armed.Swap(false)
		if reset {
			relay.CloseClientConnections()
		}
		return reset
	})
	armed.Store(true)
	_, _, err := c.Patch(t.Context(), asKubeconfig, ref, types.MergePatchType, []byte("{}"), true)
	must(t, err)
	armed.Store(true)
	_, err = c.Can(t.Context(), asKubeconfig, ref.Access("get"))
	must(t, err)
	armed.Store(true)
	_, err = label(t, c, asKubeconfig, ref, "x")
	refused(t, err, problem.ClusterUnavailable, "may have been stored")
}
