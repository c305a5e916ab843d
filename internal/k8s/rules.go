package k8s

import (
	"context"
	"slices"
	"strings"
	"time"
	"unique"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CanAmong is CanEach for rights to get or list in many named namespaces, of which the caller is likely to have few. It first
// narrows them down by a sweep of the namespaces, which it remembers for up to maxAge. So a new right can be missed for
// that long, unless Can has seen it. Every right that it reports has passed an access review, as in Can.
func (c *Cluster) CanAmong(ctx context.Context, caller Caller, accesses []Access, maxAge time.Duration) ([]bool, error) {
	if len(accesses) == 0 {
		return nil, nil
	}
	likely, err := c.likely(ctx, caller, accesses, maxAge)
	if err != nil {
		return nil, c.Explain(caller, err)
	}
	var places []int
	for i, access := range accesses {
		if likely[i] || c.Could(caller, access) {
			places = append(places, i)
		}
	}
	allowed := make([]bool, len(accesses))
	return allowed, reviewEach(len(places), func(i int) (err error) {
		allowed[places[i]], err = c.can(ctx, caller, accesses[places[i]], renewReviewAt)
		return err
	})
}

// likely takes one rules review for each namespace, whatever the number of kinds. Where an authorizer cannot list
// its rules, as a webhook cannot, it takes one access review for each right.
func (c *Cluster) likely(ctx context.Context, caller Caller, accesses []Access, maxAge time.Duration) ([]bool, error) {
	rulesIn := func(namespaces []string) ([]readRules, error) {
		return c.sweptRules.of(caller).get(ctx, c.ctx, namespaces, maxAge, func(ctx context.Context, namespace string) (readRules, error) {
			return c.reviewRules(ctx, caller, namespace)
		})
	}
	sample, err := rulesIn([]string{c.Namespace()})
	if err != nil {
		return nil, err
	}
	if sample[0].incomplete {
		return c.sweptRights.of(caller).get(ctx, c.ctx, accesses, maxAge, func(ctx context.Context, access Access) (bool, error) {
			return c.reviewAccess(ctx, caller, access)
		})
	}
	namespaces := make([]string, len(accesses))
	for i, access := range accesses {
		namespaces[i] = access.Namespace
	}
	rules, err := rulesIn(namespaces)
	likely := make([]bool, len(rules))
	type match struct {
		rules  readRules
		access Access
	}
	// Most namespaces have the same rules.
	matched := map[match]bool{}
	for i := range rules {
		m := match{rules[i], accesses[i]}
		m.access.Namespace = ""
		if _, known := matched[m]; !known {
			matched[m] = m.rules.mayCover(m.access)
		}
		likely[i] = matched[m]
	}
	return likely, err
}

// readRules are a caller's rules to get or list in one namespace. They say what is worth an access review, and grant nothing.
type readRules struct {
	// lines has a ruleLine for each right. It is interned, since a cluster-wide rule shows in every namespace.
	lines      unique.Handle[string]
	incomplete bool
}

func ruleLine(verb, group, resource string) string {
	return "\n" + verb + " " + group + "/" + resource + "\n"
}

func newReadRules(status authorizationv1.SubjectRulesReviewStatus) readRules {
	var lines []string
	for _, rule := range status.ResourceRules {
		for _, verb := range []string{"get", "list"} {
			if !slices.Contains(rule.Verbs, verb) && !slices.Contains(rule.Verbs, "*") {
				continue
			}
			for _, group := range rule.APIGroups {
				for _, resource := range rule.Resources {
					lines = append(lines, ruleLine(verb, group, resource))
				}
			}
		}
	}
	slices.Sort(lines)
	return readRules{unique.Make(strings.Join(slices.Compact(lines), "")), status.Incomplete}
}

func (r readRules) mayCover(access Access) bool {
	has := func(group, resource string) bool {
		return strings.Contains(r.lines.Value(), ruleLine(access.Verb, group, resource))
	}
	return r.incomplete || has(access.Group, access.Resource) || has(access.Group, "*") || has("*", access.Resource) || has("*", "*")
}

func (c *Cluster) reviewRules(ctx context.Context, caller Caller, namespace string) (readRules, error) {
	if err := c.admit(ctx, caller); err != nil {
		return readRules{}, err
	}
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}
	rules, err := call(ctx, c, caller, func(ctx context.Context, conn *connection) (readRules, error) {
		reply, err := conn.typed.AuthorizationV1().SelfSubjectRulesReviews().Create(ctx, review, metav1.CreateOptions{})
		return newReadRules(reply.Status), err
	})
	// A proxy in front of the cluster may pass access reviews and not these.
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return newReadRules(authorizationv1.SubjectRulesReviewStatus{Incomplete: true}), nil
	}
	return rules, err
}
