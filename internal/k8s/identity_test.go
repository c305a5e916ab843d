package k8s

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/problem"
)

func TestTheCacheFollowsTheCallersRights(t *testing.T) {
	t.Parallel()
	c, ref, ann := connect(t, box.Config), newDeployment(t), Caller{User: "ann"}
	awaitCached(t, c, asKubeconfig, ref)
	for _, name := range []string{"web", "absent"} {
		_, _, err := c.Read(t.Context(), ann, Ref{deployments, ref.Namespace, name}, "")
		refused(t, err, problem.Forbidden, "ann")
	}
	_, _, err := c.Read(t.Context(), Caller{Groups: []string{"system:masters"}}, ref, "")
	refused(t, err, problem.Unauthorized)
	_, _, err = c.Read(t.Context(), Caller{User: " "}, ref, "")
	refused(t, err, problem.Forbidden)
	awaitCached(t, c, Caller{User: "ann", Groups: []string{"system:masters"}}, ref)

	grant(t, "ann", ref.Namespace, "get")
	awaitCached(t, c, ann, ref)
	_, err = label(t, c, ann, ref, "denied")
	refused(t, err, problem.Forbidden, "patch")
	client, err := c.Dynamic(t.Context(), ann)
	must(t, err)
	_, err = client.Resource(deployments.GroupVersionResource).List(t.Context(), metav1.ListOptions{})
	refused(t, c.Explain(ann, err), problem.Forbidden, "ann")

	grant(t, "ann", ref.Namespace, "watch")
	eventually(t, "the revoked right ends", func() bool {
		_, _, err := c.Read(t.Context(), ann, ref, "")
		return problem.Is(err, problem.Forbidden)
	})
}

func TestARightGrantedByNameServesThatObjectAlone(t *testing.T) {
	t.Parallel()
	c, ref, nina := connect(t, box.Config), newDeployment(t), Caller{User: "nina"}
	kubectl(t, "-n", ref.Namespace, "create", "role", "nina", "--verb=get", "--resource=deployments", "--resource-name=web")
	kubectl(t, "-n", ref.Namespace, "create", "rolebinding", "nina", "--role=nina", "--user=nina")
	kubectl(t, "-n", ref.Namespace, "create", "deployment", "other", "--image=nginx")
	awaitCached(t, c, nina, ref)
	ref.Name = "other"
	awaitCached(t, c, asKubeconfig, ref)
	_, _, err := c.Read(t.Context(), nina, ref, "")
	refused(t, err, problem.Forbidden)
}

func TestNamedCallersAreRefusedWhereImpersonationIsIgnored(t *testing.T) {
	t.Parallel()
	relay, c := newRelay(t)
	relay.set(func(_ http.ResponseWriter, req *http.Request) bool {
		req.Header.Del("Impersonate-User")
		return false
	})
	ref, ann := newDeployment(t), Caller{User: "ann"}
	awaitCached(t, c, asKubeconfig, ref)
	_, _, err := c.Read(t.Context(), ann, ref, "")
	refused(t, err, problem.Forbidden, "ignores impersonation")
	_, err = label(t, c, ann, ref, "x")
	refused(t, err, problem.Forbidden, "ignores impersonation")
	_, err = c.Dynamic(t.Context(), ann)
	refused(t, err, problem.Forbidden, "ignores impersonation")
	if n := relay.count("PATCH " + "/apis/apps/v1/namespaces/" + ref.Namespace + "/deployments/web"); n != 0 {
		t.Errorf("%d patches were sent", n)
	}
}

func TestAKubeconfigThatMayNotImpersonateSaysSo(t *testing.T) {
	t.Parallel()
	_, err := connect(t, box.User("plain")).Get(t.Context(), Caller{User: "ann"}, Ref{deployments, "default", "web"})
	refused(t, err, problem.Forbidden, "cannot impersonate", "berth doctor")
}

func TestATokenIsSentAloneAndToItsOwnCluster(t *testing.T) {
	t.Parallel()
	c, ref := connect(t, box.User("root", "system:masters")), newDeployment(t)
	account, err := box.ServiceAccount(t.Context(), ref.Namespace, "robot")
	must(t, err)
	user, _, err := c.Whoami(t.Context(), account.BearerToken)
	if must(t, err); user != "system:serviceaccount:"+ref.Namespace+":robot" {
		t.Errorf("the token is taken for %s", user)
	}
	for _, token := range []string{"", " ", "made-up", "two\nlines"} {
		_, _, err = c.Whoami(t.Context(), token)
		refused(t, err, problem.Unauthorized)
	}

	awaitCached(t, c, asKubeconfig, ref)
	_, _, err = c.Read(t.Context(), Caller{User: user, Token: account.BearerToken, Cluster: "lab"}, ref, "")
	refused(t, err, problem.Forbidden, "robot")
	elsewhere := Caller{User: user, Token: account.BearerToken, Cluster: "other"}
	_, err = c.registry.Cluster(elsewhere, "lab")
	refused(t, err, problem.ClusterNotFound)
	if statuses := c.registry.Statuses(t.Context(), elsewhere); len(statuses) != 0 {
		t.Errorf("another cluster's token sees %v", statuses)
	}
}

func TestNoTokenSignsInThroughAProxyThatSignsForItself(t *testing.T) {
	t.Parallel()
	relay, c := newRelay(t)
	relay.set(func(_ http.ResponseWriter, req *http.Request) bool {
		req.Header.Set("Authorization", "Bearer "+box.Config.BearerToken)
		return false
	})
	_, _, err := c.Whoami(t.Context(), "made-up")
	refused(t, err, problem.Unauthorized, "does not check tokens")
}

func TestTheClusterIsToldWhoIsBehindASharedUser(t *testing.T) {
	t.Parallel()
	ann := Caller{User: "oidc:安@example.com", ActAs: "shared", Groups: []string{"oidc:ops"}}
	seen, err := connect(t, box.Config).review(t.Context(), ann)
	must(t, err)
	if got := fmt.Sprint(seen.Username, seen.Groups, seen.Extra[UserExtra]); got != "shared[oidc:ops system:authenticated] [oidc:安@example.com]" {
		t.Errorf("the cluster sees %s", got)
	}

	relay, c := newRelay(t)
	relay.set(func(_ http.ResponseWriter, req *http.Request) bool {
		maps.DeleteFunc(req.Header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Impersonate-Extra-") })
		return false
	})
	_, err = c.Self(t.Context(), ann)
	refused(t, err, problem.Forbidden, "ignores impersonation")
}
