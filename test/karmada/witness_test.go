//go:build karmada

package karmada_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"

	"berth/test/karmada"
	"berth/test/sandbox"
)

var watched = []schema.GroupVersionResource{
	{Version: "v1", Resource: "namespaces"},
	{Version: "v1", Resource: "configmaps"},
	{Version: "v1", Resource: "pods"},
	{Version: "v1", Resource: "resourcequotas"},
	{Group: "apps", Version: "v1", Resource: "deployments"},
	{Group: "apps", Version: "v1", Resource: "replicasets"},
	{Group: "example.com", Version: "v1", Resource: "widgets"},
	{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "clusterroles"},
}

// A witness watches both members, and notes every object that comes, goes or changes in substance,
// however briefly.
type witness struct {
	stage  *stage
	before map[string]any

	mu     sync.Mutex
	events []string
}

// witness begins to watch, once the members' own controllers have caught up.
func (s *stage) witness(t *testing.T) *witness {
	t.Helper()
	s.settle(t)
	w := &witness{stage: s, before: map[string]any{}}
	for name, member := range s.Members {
		check(t, sandbox.Await(func() error { return rolledOut(t.Context(), member) }))
		for _, resource := range watched {
			list, err := member.Dynamic.Resource(resource).List(t.Context(), metav1.ListOptions{})
			check(t, err)
			for _, object := range list.Items {
				w.before[label(name, &object)] = substance(&object)
			}
			events, err := member.Dynamic.Resource(resource).Watch(s.lasts, metav1.ListOptions{ResourceVersion: list.GetResourceVersion()})
			check(t, err)
			defer func() { go w.follow(s.lasts, name, events) }()
		}
	}
	return w
}

func rolledOut(ctx context.Context, member *sandbox.Cluster) error {
	deployments, err := member.Client.AppsV1().Deployments("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	pods, err := member.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	wanted := 0
	for _, d := range deployments.Items {
		if wanted += int(*d.Spec.Replicas); d.Status.ObservedGeneration < d.Generation || min(d.Status.UpdatedReplicas, d.Status.ReadyReplicas) < *d.Spec.Replicas {
			return fmt.Errorf("%s is rolling", d.Name)
		}
	}
	if len(pods.Items) != wanted {
		return fmt.Errorf("there are %d pods, want %d", len(pods.Items), wanted)
	}
	return nil
}

func label(member string, object *unstructured.Unstructured) string {
	return member + " " + object.GetKind() + " " + object.GetName()
}

// substance has an object's UID, pod template and replicas, and leaves out what Karmada's adoption rewrites.
func substance(object *unstructured.Unstructured) any {
	return []any{object.GetUID(), object.GetDeletionTimestamp() != nil, object.Object["spec"], object.Object["data"], object.Object["rules"]}
}

func (w *witness) follow(ctx context.Context, member string, events watch.Interface) {
	for event := range events.ResultChan() {
		object, ok := event.Object.(*unstructured.Unstructured)
		if ok && (event.Type != watch.Modified || !cmp.Equal(w.before[label(member, object)], substance(object))) {
			w.note(string(event.Type) + " " + label(member, object))
		}
	}
	if ctx.Err() == nil {
		w.note("a watch on " + member + " broke")
	}
}

func (w *witness) note(event string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events = append(w.events, event)
}

// seen returns the events so far, and the differences that a fresh look finds, but for objects whose names begin with these.
func (w *witness) seen(t *testing.T, except ...string) []string {
	t.Helper()
	w.mu.Lock()
	seen := slices.Clone(w.events)
	w.mu.Unlock()
	now := map[string]any{}
	for name, member := range w.stage.Members {
		for _, resource := range watched {
			list, err := member.Dynamic.Resource(resource).List(t.Context(), metav1.ListOptions{})
			check(t, err)
			for _, object := range list.Items {
				now[label(name, &object)] = substance(&object)
			}
		}
	}
	for object, was := range w.before {
		if !cmp.Equal(was, now[object]) {
			seen = append(seen, "DIFFERS "+object)
		}
	}
	return slices.DeleteFunc(seen, func(event string) bool {
		return slices.ContainsFunc(except, func(name string) bool { return strings.Contains(event, " "+name) })
	})
}

// sawNothing waits for the scheduler to have had its say, and fails if anything happened.
func (w *witness) sawNothing(t *testing.T, except ...string) {
	t.Helper()
	w.stage.settle(t)
	if seen := w.seen(t, except...); len(seen) > 0 {
		t.Fatalf("the members were touched:\n%s", strings.Join(seen, "\n"))
	}
}

// forgotten waits until no object in the control plane or the member holds a name. Events and superseded
// ReplicaSets are history, and the ServiceAccount that karmadactl made keeps its name, with its token and its role.
func (s *stage) forgotten(t *testing.T, name string) {
	t.Helper()
	check(t, sandbox.Await(func() error {
		if err := absent(t.Context(), s.ControlPlane, name, strings.NewReplacer()); err != nil {
			return err
		}
		return absent(t.Context(), s.member, name, strings.NewReplacer("karmada-"+karmada.First, ""))
	}))
}

func absent(ctx context.Context, cluster *sandbox.Cluster, name string, excused *strings.Replacer) error {
	served, err := cluster.Client.Discovery().ServerPreferredResources()
	if err != nil {
		return err
	}
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch"}}, served))
	if err != nil {
		return err
	}
	for resource := range resources {
		if resource.Resource == "events" {
			continue
		}
		list, err := cluster.Dynamic.Resource(resource).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, object := range list.Items {
			if replicas, _, _ := unstructured.NestedInt64(object.Object, "spec", "replicas"); resource.Resource == "replicasets" && replicas == 0 {
				continue
			}
			if text, _ := json.Marshal(object.Object); strings.Contains(excused.Replace(string(text)), name) {
				return fmt.Errorf("%s is still in %s", name, text)
			}
		}
	}
	return nil
}
