package k8s

import (
	"context"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
)

func TestASweepIsRenewedOnlyWhenAskedForAndInTheBackground(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var table sweeps[string, bool]
		var reviews atomic.Int64
		var granted atomic.Bool
		namespaces := make([]string, 100) // a sweep of these lasts a minute
		for i := range namespaces {
			namespaces[i] = strconv.Itoa(i)
		}
		for _, step := range []struct {
			what                string
			after, maxAge       time.Duration
			grant, found, waits bool
			reviews             int64
		}{
			{what: "the first request", maxAge: LongestSweep, waits: true, reviews: 100},
			{what: "one soon after", after: 20 * time.Second, maxAge: LongestSweep, grant: true},
			{what: "one past half its life", after: 20 * time.Second, maxAge: LongestSweep, grant: true, reviews: 100},
			{what: "the next", maxAge: LongestSweep, grant: true, found: true},
			{what: "one that wants it fresh", after: 11 * time.Second, maxAge: 10 * time.Second, waits: true, reviews: 100},
			{what: "one after a day", after: 24 * time.Hour, maxAge: LongestSweep, grant: true, found: true, waits: true, reviews: 100},
		} {
			reviews.Store(0)
			granted.Store(step.grant)
			time.Sleep(step.after)
			began := time.Now()
			answers, err := table.of(Caller{User: "ann"}).get(t.Context(), t.Context(), namespaces, step.maxAge, func(ctx context.Context, _ string) (bool, error) {
				reviews.Add(1)
				return granted.Load(), Sleep(ctx, roundTrip)
			})
			must(t, err)
			waited := time.Since(began)
			time.Sleep(time.Second)
			if found := slices.Contains(answers, true); found != step.found || waited > 0 != step.waits || waited > 2*roundTrip || reviews.Load() != step.reviews {
				t.Errorf("%s: found %t, waited %s, made %d reviews", step.what, found, waited, reviews.Load())
			}
		}
	})
}

func TestWhichRulesAreWorthAReview(t *testing.T) {
	for rule, want := range map[[3]string]bool{
		{"list", "apps", "deployments"}:       true,
		{"*", "apps", "deployments"}:          true,
		{"list", "*", "deployments"}:          true,
		{"list", "apps", "*"}:                 true,
		{"*", "*", "*"}:                       true,
		{"get", "apps", "deployments"}:        false,
		{"list", "", "deployments"}:           false,
		{"list", "apps", "deployments/scale"}: false,
	} {
		rules := newReadRules(authorizationv1.SubjectRulesReviewStatus{ResourceRules: []authorizationv1.ResourceRule{
			{Verbs: rule[:1], APIGroups: rule[1:2], Resources: rule[2:]},
		}})
		if rules.mayCover(Access{Verb: "list", Group: "apps", Resource: "deployments"}) != want {
			t.Errorf("%v: want %t", rule, want)
		}
	}
}
