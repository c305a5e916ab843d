package k8s

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	maxReviews = 16384
	// allowedFor is how long a revoked right lingers; deniedFor, how long a granted one is missed.
	allowedFor = 5 * time.Second
	deniedFor  = time.Second
)

// An Access is something to do to a resource. An empty Namespace or Name means all of them.
type Access struct {
	Verb        string `json:"verb"`
	Group       string `json:"group,omitzero"`
	Resource    string `json:"resource"`
	Subresource string `json:"subresource,omitzero"`
	Namespace   string `json:"namespace,omitzero"`
	Name        string `json:"name,omitzero"`
}

type question struct {
	who  identity
	what Access
}

// Can asks the cluster whether the caller has a right, and remembers the answer for a few seconds.
func (c *Cluster) Can(ctx context.Context, caller Caller, access Access) (bool, error) {
	allowed, err := c.rights.get(ctx, question{caller.identity(), access}, func(ctx context.Context) (bool, time.Duration, error) {
		allowed, err := c.reviewAccess(ctx, caller, access)
		if allowed {
			return true, allowedFor, err
		}
		return false, deniedFor, err
	})
	return allowed, c.Explain(caller, err)
}

func (c *Cluster) reviewAccess(ctx context.Context, caller Caller, access Access) (bool, error) {
	if err := c.admit(ctx, caller); err != nil {
		return false, err
	}
	body, err := json.Marshal(map[string]any{
		"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview",
		"spec": map[string]any{"resourceAttributes": access},
	}, lenient)
	if err != nil {
		return false, fmt.Errorf("encode an access review: %w", err)
	}
	type accessReview struct {
		Status struct {
			Allowed bool `json:"allowed"`
		} `json:"status"`
	}
	reply, err := fetchAs[accessReview](ctx, c, caller, request{
		method: http.MethodPost, path: "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", body: body,
	})
	return reply.Status.Allowed, err
}
