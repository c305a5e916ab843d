package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"berth/test/harness"
	"berth/test/sandbox"
)

// becomes waits until something observed equals what is wanted. Empty and nil are alike.
func becomes[T any](t *testing.T, observe func() T, want T) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
	defer cancel()
	must(t, sandbox.AwaitContext(ctx, func() error {
		if diff := cmp.Diff(want, observe(), cmpopts.EquateEmpty()); diff != "" {
			return errors.New("(-want +got)\n" + diff)
		}
		return nil
	}))
}

// awaitOK sends a call until it succeeds.
func awaitOK(t *testing.T, send call) {
	t.Helper()
	must(t, sandbox.Await(func() error {
		if reply := send(); reply.Code != http.StatusOK {
			return fmt.Errorf("got %s", reply)
		}
		return nil
	}))
}

func awaitLog(t *testing.T, berth *harness.Berth, pattern string) []string {
	t.Helper()
	var match []string
	must(t, berth.Await(func() error {
		if match = regexp.MustCompile(pattern).FindStringSubmatch(berth.Log()); match == nil {
			return fmt.Errorf("the log has no %s", pattern)
		}
		return nil
	}))
	return match
}

func awaitMetric(t *testing.T, client *harness.Client, series string, want float64) {
	t.Helper()
	must(t, sandbox.Await(func() error {
		if got := client.Metric(t, series); got != want {
			return fmt.Errorf("%s is %v, want %v", series, got, want)
		}
		return nil
	}))
}

// awaitWatching returns once Berth answers from its caches.
func awaitWatching(t *testing.T, berth *harness.Berth) {
	t.Helper()
	must(t, berth.Await(func() error {
		if page := string(berth.Get("/metrics").Body); strings.Contains(page, `"current"} 0`) ||
			!strings.Contains(page, `"broken"} 0`) || !strings.Contains(page, `"loading"} 0`) {
			return fmt.Errorf("the watches are not current: %s", page[strings.Index(page, "berth_watches{"):][:200])
		}
		return nil
	}))
}

func awaitListed(t *testing.T, client *harness.Client, cluster, namespace string, count int) {
	t.Helper()
	must(t, sandbox.Await(func() error {
		if reply := client.Get("/k8s/cluster/" + cluster + "/workloads?ns=" + namespace); reply.At("count") != float64(count) {
			return fmt.Errorf("want %d workloads, got %s", count, reply)
		}
		return nil
	}))
}
