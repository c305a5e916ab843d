package k8s

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
)

const (
	maxReviews    = 32768
	reviewsAtOnce = 16
	// allowedFor is how long a revoked right lingers; deniedFor, how long a granted one is missed.
	allowedFor      = 5 * time.Second
	deniedFor       = time.Second
	deniedForEach   = 10 * time.Millisecond
	deniedForAtMost = 10 * time.Second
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
	// inBulk keeps the long-lived refusals of CanEach from answering Can.
	inBulk bool
}

// detached keeps the table's size in bytes bounded. Names are typed by callers, and a short one may be
// a part of a long URL, which it would hold in memory.
func (q question) detached() (question, bool) {
	const longestNames = 512
	q.what.Namespace, q.what.Name = strings.Clone(q.what.Namespace), strings.Clone(q.what.Name)
	return q, len(q.what.Namespace)+len(q.what.Name) <= longestNames
}

// Can asks the cluster whether the caller has a right, and remembers the answer for a few seconds.
func (c *Cluster) Can(ctx context.Context, caller Caller, access Access) (bool, error) {
	if access.Name != "" {
		// A right is rarely granted by name, and one answer for a namespace serves all its objects.
		unnamed := access
		unnamed.Name = ""
		if allowed, err := c.can(ctx, caller, unnamed, deniedFor); allowed || err != nil {
			return allowed, err
		}
	}
	return c.can(ctx, caller, access, deniedFor)
}

// CanEach is Can for many rights at once. The more there are, the longer it remembers the refusals,
// so that one caller's sweep of every namespace does not keep the API server busy.
func (c *Cluster) CanEach(ctx context.Context, caller Caller, accesses []Access) ([]bool, error) {
	refusalsLast := min(max(deniedFor, time.Duration(len(accesses))*deniedForEach), deniedForAtMost)
	allowed := make([]bool, len(accesses))
	var reviews errgroup.Group
	lanes := min(reviewsAtOnce, len(accesses))
	for lane := range lanes {
		reviews.Go(func() (err error) {
			for i := lane; i < len(accesses) && err == nil; i += lanes {
				allowed[i], err = c.can(ctx, caller, accesses[i], refusalsLast)
			}
			return err
		})
	}
	return allowed, reviews.Wait()
}

func (c *Cluster) can(ctx context.Context, caller Caller, access Access, refusalLasts time.Duration) (bool, error) {
	key := question{caller.identity(), access, refusalLasts > deniedFor}
	allowed, err := c.rights.get(ctx, key, func(ctx context.Context) (bool, time.Duration, error) {
		allowed, err := c.reviewAccess(ctx, caller, access)
		if allowed {
			return true, allowedFor, err
		}
		return false, refusalLasts, err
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
