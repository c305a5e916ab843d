package k8s

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"
	"unicode"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/problem"
)

const (
	maxCallers = 4096
	// honouredFor is how long a passed impersonation check stands.
	honouredFor = time.Minute
	// The check is renewed for so long after a caller's last request, so that their next write need not wait for it.
	honouredKeptWarm = 30 * time.Minute
)

// asKubeconfig fills the shared caches.
var asKubeconfig = Caller{AsKubeconfig: true}

// An identity is a Caller in a form that can key a map. People who act as one user stay apart, since an authorizer may read the extra.
type identity struct {
	user, actAs, groups, token string
	asKubeconfig               bool
}

func (c Caller) identity() identity {
	return identity{c.User, c.ActAs, strings.Join(c.Groups, "\x00"), c.Token, c.AsKubeconfig}
}

func (c Caller) reaches(cluster string) bool { return c.Token == "" || c.Cluster == cluster }

// admit checks that the cluster will take requests as this caller's. Some proxies ignore impersonation,
// and would give every caller the kubeconfig's rights.
func (c *Cluster) admit(ctx context.Context, caller Caller) error {
	if !caller.reaches(c.name) {
		return problem.New(problem.Forbidden, "this sign-in is good for the cluster %q alone", caller.Cluster)
	}
	if caller.Token != "" || caller.AsKubeconfig {
		return nil
	}
	_, err := c.honoured.get(ctx, caller.identity(), func(ctx context.Context) (struct{}, time.Duration, error) {
		return struct{}{}, honouredFor, c.checkImpersonation(ctx, caller)
	}, renewal[struct{}]{c.ctx, func(struct{}) time.Duration { return honouredFor - requestTimeout }, honouredKeptWarm})
	return c.Explain(caller, err)
}

func (c *Cluster) checkImpersonation(ctx context.Context, caller Caller) error {
	seen, err := c.review(ctx, caller)
	switch {
	case problem.Is(err, problem.KindNotFound):
		return problem.New(problem.Forbidden,
			"the cluster %q cannot show whether it honours impersonation (that takes Kubernetes 1.28), so named users are not served there", c.name)
	case problem.Is(err, problem.Forbidden):
		return problem.New(problem.Forbidden, "the kubeconfig cannot impersonate %q on the cluster %q (berth doctor shows the binding it needs): %s",
			caller.KubernetesUser(), c.name, problem.From(err).Msg).Because(err)
	case err == nil && (seen.Username != caller.KubernetesUser() || !slices.Equal(seen.Extra[UserExtra], caller.extra()[UserExtra])):
		return problem.New(problem.Forbidden,
			"the cluster %q, or a proxy before it, ignores impersonation, so %q would act with the kubeconfig's rights; sign in with a Kubernetes token instead",
			c.name, caller.User)
	}
	return err
}

// review asks the cluster whom it takes the caller for.
func (c *Cluster) review(ctx context.Context, caller Caller) (authenticationv1.UserInfo, error) {
	return call(ctx, c, caller, func(ctx context.Context, conn *connection) (authenticationv1.UserInfo, error) {
		reply, err := conn.typed.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		return reply.Status.UserInfo, err
	})
}

// Self says whom the cluster takes a caller for. For a named caller it is an error if that is someone else.
func (c *Cluster) Self(ctx context.Context, caller Caller) (user string, err error) {
	if err := c.admit(ctx, caller); err != nil {
		return "", err
	}
	seen, err := c.review(ctx, caller)
	return seen.Username, err
}

// Whoami says whose Kubernetes token this is. It sends that token and none of the kubeconfig's credentials.
func (c *Cluster) Whoami(ctx context.Context, token string) (user string, groups []string, err error) {
	if token == "" || strings.ContainsFunc(token, unicode.IsControl) || strings.Contains(token, " ") {
		return "", nil, problem.New(problem.Unauthorized, "that is not a Kubernetes token")
	}
	seen, err := c.review(ctx, Caller{Token: token})
	if err != nil {
		return "", nil, err
	}
	// A proxy that signs requests itself, as kubectl proxy does, would let any text sign in.
	stranger, err := c.review(ctx, Caller{Token: rand.Text()})
	switch {
	case err != nil && !problem.Is(err, problem.Unauthorized) && !problem.Is(err, problem.Forbidden):
		return "", nil, err
	case seen.Username == stranger.Username || seen.Username == "system:anonymous":
		return "", nil, problem.New(problem.Unauthorized, "the cluster %q, or a proxy before it, does not check tokens, so a token cannot sign in there", c.name)
	}
	return seen.Username, seen.Groups, nil
}
