// Package e2e drives real berth processes over HTTP, against real control planes.
package e2e

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"berth/test/harness"
	"berth/test/sandbox"
)

// A world is one cluster, named "sandbox", and a Berth in front of it.
type world struct {
	cluster *sandbox.Cluster
	berth   *harness.Berth
}

var (
	stopsMu sync.Mutex
	stops   []func()
)

func TestMain(m *testing.M) {
	contract := harness.NewContract()
	harness.Observe = contract.Check
	code := m.Run()
	if err := contract.Breaches(); err != nil {
		fmt.Println("FAIL:", err)
		code = 1
	}
	for _, stop := range stops {
		stop()
	}
	os.Exit(code)
}

// sharedWorld returns a function that starts a world on first use, and keeps it until the tests end.
func sharedWorld(options sandbox.Options) func(*testing.T) *world {
	start := sync.OnceValues(func() (*world, error) {
		cluster, err := sandbox.Start(options)
		if err != nil {
			return nil, err
		}
		stopsMu.Lock()
		defer stopsMu.Unlock()
		stops = append(stops, cluster.Stop)
		access, err := accessTo(cluster)
		if err != nil {
			return nil, err
		}
		access.Config = chartConfig()
		berth, err := harness.Start(access)
		if err != nil {
			return nil, err
		}
		stops = append(stops, berth.Stop)
		return &world{cluster, berth}, nil
	})
	return func(t *testing.T) *world {
		t.Helper()
		w, err := start()
		must(t, err)
		return w
	}
}

var (
	// still has an API server and nothing that acts on its objects. Use it unless the test needs pods.
	still = sharedWorld(sandbox.Options{})
	// live has the real controllers and scheduler too. Tests bring their own nodes, with labels of their own.
	live = sharedWorld(sandbox.Full())
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startBerth runs one more Berth for this test. It serves the world's cluster unless the options name kubeconfigs.
func (w *world) startBerth(t *testing.T, options harness.Options) *harness.Berth {
	t.Helper()
	if options.Kubeconfigs == nil {
		access, err := accessTo(w.cluster)
		must(t, err)
		options.Kubeconfigs, options.TokenFlags = access.Kubeconfigs, access.TokenFlags
	}
	berth, err := harness.Start(options)
	must(t, err)
	t.Cleanup(berth.Stop)
	return berth
}

var serial atomic.Int64

// unique makes a name that no other test has.
func unique(prefix string) string { return fmt.Sprintf("%s-%d", prefix, serial.Add(1)) }

// namespace makes a new, empty namespace.
func (w *world) namespace(t *testing.T) string {
	t.Helper()
	name := unique("test")
	must(t, w.cluster.Apply(t.Context(), "{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}"))
	return name
}

// An object is something that a test has created. Its methods go through the world's Berth as the kubeconfig.
type object struct {
	harness.Object
	t      *testing.T
	berth  *harness.Berth
	direct dynamic.ResourceInterface
}

// create makes the object of a manifest. A namespaced one that names no namespace goes into "default".
func (w *world) create(t *testing.T, manifest string) *object {
	t.Helper()
	content := &unstructured.Unstructured{}
	must(t, yaml.Unmarshal([]byte(manifest), content))
	if content.GetName() == "" {
		content.SetName(unique(strings.ToLower(content.GetKind())))
	}
	namespace := content.GetNamespace()
	if namespace == "" {
		namespace = "default"
	}
	direct, err := w.cluster.Resource(content.GetAPIVersion(), content.GetKind(), namespace)
	must(t, err)
	content, err = direct.Create(t.Context(), content, metav1.CreateOptions{})
	must(t, err)
	address := harness.Object{Cluster: "sandbox", APIVersion: content.GetAPIVersion(), Kind: content.GetKind(), Namespace: content.GetNamespace(), Name: content.GetName()}
	return &object{Object: address, t: t, berth: w.berth, direct: direct}
}

// podTemplate is a pod template in flow YAML, labelled app=APP, with more fields in its spec.
func podTemplate(app, spec string) string {
	return fmt.Sprintf("{metadata: {labels: {app: %s}}, spec: {containers: [{name: main, image: app}], %s}}", app, spec)
}

// workload makes an apps/v1 object in a namespace, with more fields (flow YAML) in its spec and its pod spec.
func (w *world) workload(t *testing.T, kind, namespace, spec, podSpec string) *object {
	t.Helper()
	name := unique("app")
	return w.create(t, fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: %s, namespace: %s}, spec: {selector: {matchLabels: {app: %s}}, template: %s, %s}}",
		kind, name, namespace, name, podTemplate(name, podSpec), spec))
}

// deployment makes a Deployment in "default", with more fields in its pod spec.
func (w *world) deployment(t *testing.T, podSpec string) *object {
	t.Helper()
	return w.workload(t, "Deployment", "default", "", podSpec)
}

func (o *object) get(action string) *harness.Response { return o.berth.Get(o.Path(action)) }

func (o *object) post(action string, body any) *harness.Response {
	return o.berth.Post(o.Path(action), body)
}

// stored reads a part of the object from the API server, by a dotted path.
func (o *object) stored(path string) any {
	o.t.Helper()
	content, err := o.direct.Get(context.WithoutCancel(o.t.Context()), o.Name, metav1.GetOptions{})
	must(o.t, err)
	return harness.At(content.Object, path)
}

// holds checks a part of the stored object against YAML.
func (o *object) holds(path, want string) {
	o.t.Helper()
	harness.Same(o.t, o.stored(path), want)
}

// patch changes the object behind Berth's back, by a merge patch in YAML.
func (o *object) patch(patch string, subresource ...string) {
	o.t.Helper()
	body, err := yaml.YAMLToJSON([]byte(patch))
	must(o.t, err)
	_, err = o.direct.Patch(o.t.Context(), o.Name, types.MergePatchType, body, metav1.PatchOptions{}, subresource...)
	must(o.t, err)
}
