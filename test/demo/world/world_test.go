package world_test

import (
	"fmt"
	"strings"
	"testing"

	"berth/test/demo/world"
	"berth/test/sandbox"
)

func TestTheTrainerAloneIsPendingAndLacksOnlyAToleration(t *testing.T) {
	w, err := world.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer w.Stop()
	awaitPending := func(cluster *sandbox.Cluster, want string) {
		t.Helper()
		if err := sandbox.Await(func() error {
			got, err := cluster.Kubectl(t.Context(), "get", "pods", "-A", "--field-selector=status.phase=Pending", "-o=jsonpath={..metadata.labels.app}")
			if err == nil && got != want {
				return fmt.Errorf("pending pods are of %q, want %q", strings.Fields(got), want)
			}
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	awaitPending(w.Production, "")
	awaitPending(w.Staging, "trainer trainer")
	const toleration = `{"spec": {"template": {"spec": {"tolerations": [{"key": "gpu", "value": "true", "effect": "NoSchedule"}]}}}}`
	if _, err := w.Staging.Kubectl(t.Context(), "-n", "ml", "patch", "deployment/trainer", "-p", toleration); err != nil {
		t.Fatal(err)
	}
	awaitPending(w.Staging, "")
}
