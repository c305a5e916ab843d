package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"berth/test/harness"
	"berth/test/sandbox"
)

// A barrage adds tolerations to some workloads without pause, and notes which of them were acknowledged.
type barrage struct {
	t       *testing.T
	writers sync.WaitGroup
	ended   atomic.Bool
	count   atomic.Int64
	acked   sync.Map // key to *object
}

func (w *world) barrage(t *testing.T, client *harness.Client) *barrage {
	b := &barrage{t: t}
	t.Cleanup(b.end)
	for range 2 {
		app := w.deployment(t, "")
		for range 2 {
			b.writers.Go(func() {
				for pace := time.Tick(20 * time.Millisecond); !b.ended.Load(); <-pace {
					if key := unique("key"); client.Post(app.Path("add_tolerations"), "{key: "+key+"}").Code == http.StatusOK {
						b.acked.Store(key, app)
						b.count.Add(1)
					}
				}
			})
		}
	}
	return b
}

func (b *barrage) end() {
	b.ended.Store(true)
	b.writers.Wait()
}

// awaitMore returns once some further writes have been acknowledged.
func (b *barrage) awaitMore() {
	b.t.Helper()
	goal := b.count.Load() + 12
	must(b.t, sandbox.Await(func() error {
		if count := b.count.Load(); count < goal {
			return fmt.Errorf("%d of %d writes are acknowledged", count, goal)
		}
		return nil
	}))
}

// check ends the barrage. Every acknowledged edit must be stored and served, and the history must be that of the last write.
func (b *barrage) check(client *harness.Client) {
	b.t.Helper()
	b.end()
	stored := map[*object][]string{}
	for key, value := range b.acked.Range {
		app := value.(*object)
		if stored[app] == nil {
			stored[app] = app.tolerated()
		}
		if !slices.Contains(stored[app], key.(string)) {
			b.t.Errorf("%s was acknowledged and is lost", key)
		}
	}
	for app, keys := range stored {
		after := fmt.Sprint("?after=", app.stored("metadata.resourceVersion"))
		harness.Same(b.t, client.Get(app.Path("list_tolerations"+after)).OK(b.t).At("count"), fmt.Sprint(len(keys)))
		client.Post(app.Path("undo_scheduling"), "{}").OK(b.t)
		harness.Same(b.t, len(app.tolerated()), fmt.Sprint(len(keys)-1))
	}
}

func TestBerthKilledDuringWritesLosesNoneThatItAcknowledged(t *testing.T) {
	t.Parallel()
	w := still(t)
	options := harness.Options{Address: sandbox.Loopback(sandbox.FreePort())}
	berth := w.startBerth(t, options)
	writes := w.barrage(t, berth.Client)
	for range 3 {
		writes.awaitMore()
		berth.Kill()
		berth = w.startBerth(t, options)
	}
	writes.awaitMore()
	writes.check(berth.Client)
}

func TestCredentialsRotatedInTheKubeconfigArePickedUp(t *testing.T) {
	t.Parallel()
	w, kubeconfig := still(t), filepath.Join(t.TempDir(), "kubeconfig")
	rotate := func() (account string) {
		account = unique("rotated")
		w.letEdit(t, "", "User", "system:serviceaccount:default:"+account)
		credentials, err := w.cluster.ServiceAccount(t.Context(), "default", account)
		must(t, err)
		must(t, sandbox.WriteKubeconfig(kubeconfig, map[string]*rest.Config{"sandbox": credentials}))
		return account
	}
	old := rotate()
	berth := w.startBerth(t, harness.Options{Kubeconfigs: []string{kubeconfig}})
	writes, app := w.barrage(t, berth.Client), w.deployment(t, "")
	app.berth = berth
	writes.awaitMore()

	current := rotate()
	must(t, w.cluster.Client.CoreV1().ServiceAccounts("default").Delete(t.Context(), old, metav1.DeleteOptions{}))
	must(t, sandbox.Await(func() error {
		if refusal := berth.Get(harness.Object{Cluster: "sandbox", APIVersion: "v1", Kind: "Node", Name: "any"}.Path("list_taints")); !strings.Contains(refusal.Msg, current+`"`) {
			return fmt.Errorf("the cluster does not see %s: %s", current, refusal)
		}
		return nil
	}))
	writes.awaitMore()
	app.patch("{spec: {template: {spec: {nodeSelector: {after: rotation}}}}}")
	app.awaitSelecting("after", "rotation")
	writes.check(berth.Client)
}
