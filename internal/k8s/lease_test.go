package k8s

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func TestAStrictLeaseTrustsNoClock(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		skew   time.Duration
		renews bool
	}{
		"a live holder whose clock is behind keeps it": {-time.Hour, true},
		"a dead holder whose clock was ahead loses it": {time.Hour, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			relay, c := newRelay(t)
			namespace := newDeployment(t).Namespace
			// This is the form in which 0.1.0 writes and renews a rename's lock.
			renewal := func() string {
				return fmt.Sprintf(`"spec": {"holderIdentity": "ann", "leaseDurationSeconds": 10, "renewTime": %q}`,
					time.Now().Add(test.skew).UTC().Format(metav1.RFC3339Micro))
			}
			must(t, box.Apply(t.Context(), fmt.Sprintf(
				`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: lock, namespace: %s}, %s}`, namespace, renewal())))
			relay.set(func(_ http.ResponseWriter, req *http.Request) bool {
				if test.renews && strings.HasSuffix(req.URL.Path, "/lock") {
					_, err := box.Client.CoordinationV1().Leases(namespace).
						Patch(req.Context(), "lock", types.MergePatchType, []byte("{"+renewal()+"}"), metav1.PatchOptions{})
					if err != nil {
						t.Error(err)
					}
				}
				return false
			})
			lease, err := c.Lease(asKubeconfig, namespace, "lock")
			must(t, err)
			_, release, err := lease.AcquireStrictly(t.Context())
			if err == nil {
				release()
			}
			if errors.Is(err, ErrLeaseHeld) != test.renews || (err == nil) == test.renews {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestALeaseThatHasGoneIsLost(t *testing.T) {
	t.Parallel()
	namespace := newDeployment(t).Namespace
	lease, err := connect(t, box.Config).Lease(asKubeconfig, namespace, "lock")
	must(t, err)
	held, release, err := lease.Acquire(t.Context())
	must(t, err)
	defer release()
	kubectl(t, "-n", namespace, "delete", "lease", "lock", "--wait=false")
	eventually(t, "the holder learns of it", func() bool { return held.Err() != nil })
}
