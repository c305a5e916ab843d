package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"

	"berth/test/sandbox"
)

const (
	previewsTimed = 200
	// churnEvery is how often one pod is created and another deleted.
	churnEvery = 40 * time.Millisecond
)

func previewLarge(b *bench) ([]result, error) { return b.preview(b.large, 1000) }

func previewSmall(b *bench) ([]result, error) { return b.preview(b.medium, 100) }

func (b *bench) preview(start func() (*estate, error), times float64) ([]result, error) {
	e, berth, err := b.loaded(start)
	if err != nil {
		return nil, err
	}
	stop, hard := b.churn(e), e.constrained()
	usual, errUsual := b.timePreviews(berth, e, hard, "")
	large, errLarge := b.timePreviews(berth, e, e.deployments[:1], "")
	mapped, errMapped := b.timePreviews(berth, e, hard, "?quick=true&limit=10000")
	memory, errMemory := berth.peakMemory()
	if err := cmp.Or(stop(), errUsual, errLarge, errMapped, errMemory); err != nil {
		return nil, err
	}
	asJSON, errJSON := b.timeListing(e.cluster, runtime.ContentTypeJSON)
	asProtobuf, errProtobuf := b.timeListing(e.cluster, runtime.ContentTypeProtobuf)
	p95 := func(work string, samples []time.Duration) result {
		return atMostTime(work, percentile(samples, 95), 50)
	}
	return []result{
		faster(fmt.Sprintf("a preview, %d nodes and %d pods", e.nodes, len(e.pods)), percentile(usual, 50), asJSON, times).atFullSize(),
		faster("  against a listing in protobuf", percentile(usual, 50), asProtobuf, 0).untargeted(),
		p95(fmt.Sprintf("  p95, %d replicas", *hard[0].Spec.Replicas), usual),
		p95(fmt.Sprintf("  p95, %d replicas", *e.deployments[0].Spec.Replicas), large),
		p95("  p95, quick, every node named", mapped),
		atMost("  peak memory", memory, 350, " MB"),
	}, cmp.Or(errJSON, errProtobuf)
}

// ask previews a toleration of the GPU pool.
func (e *estate) ask(through *client, d *appsv1.Deployment, query string) error {
	return e.tolerate(through, d, "gpu", query)
}

// tolerate previews a new toleration, and checks that every replica was placed.
func (e *estate) tolerate(through *client, d *appsv1.Deployment, pool, query string) error {
	edits := `{"edits": [{"verb": "add", "section": "tolerations", "rule": {"key": "pool", "value": "` + pool + `", "effect": "NoSchedule"}}]}`
	body, err := through.post(actionPath("preview_scheduling", d.Namespace, d.Name)+query, edits)
	return cmp.Or(
		holding(fmt.Sprintf(`"total":%d,`, e.nodes))(body, err),
		holding(fmt.Sprintf(`"replicas":%d,"placeable":%[1]d,`, *d.Spec.Replicas))(body, err))
}

func (b *bench) awaitPlacement(berth *server, e *estate) error {
	through, err := b.dial(berth.endpoint)
	if err != nil {
		return err
	}
	return sandbox.AwaitContext(b.ctx, func() error { return e.ask(through, e.deployments[0], "") })
}

// timePreviews goes round the Deployments. While they last, each preview is the first of its Deployment.
func (b *bench) timePreviews(berth *server, e *estate, among []*appsv1.Deployment, query string) ([]time.Duration, error) {
	through, err := b.dial(berth.endpoint)
	samples := make([]time.Duration, previewsTimed)
	for i := 0; i < len(samples) && err == nil; i++ {
		d := among[i%len(among)]
		samples[i], err = mean(1, func() error { return e.ask(through, d, query) })()
	}
	return samples, err
}

// churn keeps replacing pods until the function that it returns is called.
func (b *bench) churn(e *estate) (stop func() error) {
	ctx, cancel := context.WithCancel(b.ctx)
	failed := make(chan error, 1)
	go func() {
		var err error
		ticks := time.Tick(churnEvery)
		for ; err == nil && ctx.Err() == nil; e.replaced++ {
			<-ticks
			// From the last pod to the first, and then their successors.
			i := e.replaced/len(e.pods)*len(e.pods) + len(e.pods) - 1 - e.replaced%len(e.pods)
			old, successor := e.pod(i), e.pod(i+len(e.pods))
			successor.ManagedFields, successor.Spec.NodeName = nil, old.Spec.NodeName
			pods := e.cluster.Client.CoreV1().Pods(old.Namespace)
			if _, err = pods.Create(b.ctx, successor, metav1.CreateOptions{}); err == nil {
				err = pods.Delete(b.ctx, old.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64)})
			}
		}
		failed <- err
	}()
	return func() error {
		cancel()
		return <-failed
	}
}

// timeListing reads and decodes all nodes and pods with client-go, in pages of 500 as kubectl does.
func (b *bench) timeListing(c *sandbox.Cluster, contentType string) (time.Duration, error) {
	config := rest.CopyConfig(c.Config)
	config.ContentType, config.AcceptContentTypes = contentType, contentType
	clients, err := kubernetes.NewForConfig(config)
	if err != nil {
		return 0, err
	}
	list := func(resource string) error {
		return pager.New(func(ctx context.Context, page metav1.ListOptions) (runtime.Object, error) {
			return clients.CoreV1().RESTClient().Get().Resource(resource).VersionedParams(&page, scheme.ParameterCodec).Do(ctx).Get()
		}).EachListItem(b.ctx, metav1.ListOptions{}, func(runtime.Object) error { return nil })
	}
	return mean(1, func() error { return cmp.Or(list("nodes"), list("pods")) })()
}
