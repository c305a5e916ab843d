package k8s

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth/internal/problem"
)

// DryRunPod asks, as the caller, what the API server would store for a new Pod. Nothing is created.
func (c *Cluster) DryRunPod(ctx context.Context, caller Caller, pod *corev1.Pod) (*corev1.Pod, error) {
	if err := c.admit(ctx, caller); err != nil {
		return nil, err
	}
	raw, err := pod.Marshal()
	if err == nil {
		raw, err = (&runtime.Unknown{TypeMeta: runtime.TypeMeta{APIVersion: "v1", Kind: "Pod"}, Raw: raw}).Marshal()
	}
	if err != nil {
		return nil, fmt.Errorf("encode a Pod: %w", err)
	}
	reply, _, err := c.fetch(ctx, caller, request{
		method: http.MethodPost, path: collectionPath(corev1.SchemeGroupVersion.WithResource("pods"), pod.Namespace),
		query:  url.Values{"dryRun": {"All"}, "fieldManager": {FieldManager}},
		accept: protobufType + "," + jsonType, contentType: protobufType, body: append([]byte(string(protobufMagic)), raw...),
	})
	if err != nil {
		return nil, err
	}
	admitted := &corev1.Pod{}
	it, err := unwrap(reply)
	if err == nil {
		err = it.decode(admitted)
	}
	return admitted, c.Explain(caller, err)
}

// LacksRight tells a refusal by the authorizer from one by admission, which has the same status.
func LacksRight(err error) bool {
	if !problem.Is(err, problem.Forbidden) {
		return false
	}
	_, said, _ := strings.Cut(err.Error(), "forbidden: User ")
	return strings.Contains(said, " cannot ")
}
