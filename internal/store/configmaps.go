package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/k8s"
)

const (
	collectionLabel = "scheduling.berth/collection"
	dataKey         = "value.json.gz"
	// maxInflated is far above any value that Berth writes, and far below its memory.
	maxInflated = 32 << 20
)

// ConfigMaps is a Store in a namespace: a compressed ConfigMap for each value, and a Lease for each lock.
// It uses Berth's own account.
type ConfigMaps struct {
	// Cluster is asked each time, since a context can change while Berth runs.
	Cluster   func() (*k8s.Cluster, error)
	Namespace string
}

func objectName(key Key) string { return "berth-" + key.Collection + "-" + key.Name }

// Location names the value's ConfigMap.
func (s ConfigMaps) Location(key Key) string {
	return fmt.Sprintf("configmap %s/%s", s.Namespace, objectName(key))
}

func (s ConfigMaps) client() (k8s.ConfigMapClient, error) {
	cluster, err := s.Cluster()
	if err != nil {
		return nil, err
	}
	return cluster.OwnConfigMaps(s.Namespace)
}

// Get reads a value.
func (s ConfigMaps) Get(ctx context.Context, key Key) ([]byte, error) {
	client, err := s.client()
	if err != nil {
		return nil, err
	}
	object, err := client.Get(ctx, objectName(key), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	return inflate(object)
}

// List reads every value of a collection.
func (s ConfigMaps) List(ctx context.Context, collection string) ([]Item, error) {
	client, err := s.client()
	if err != nil {
		return nil, err
	}
	list, err := client.List(ctx, metav1.ListOptions{LabelSelector: collectionLabel + "=" + collection})
	if err != nil {
		return nil, err
	}
	items := make([]Item, len(list.Items))
	for i, object := range list.Items {
		items[i].Key = Key{collection, strings.TrimPrefix(object.Name, objectName(Key{Collection: collection}))}
		items[i].Data, items[i].Err = inflate(&object)
	}
	return items, nil
}

// Put replaces a value, or creates it.
func (s ConfigMaps) Put(ctx context.Context, key Key, data []byte) error {
	client, err := s.client()
	if err != nil {
		return err
	}
	object := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: objectName(key), Labels: map[string]string{collectionLabel: key.Collection}},
		BinaryData: map[string][]byte{dataKey: deflate(data)},
	}
	if _, err = client.Update(ctx, object, metav1.UpdateOptions{FieldManager: k8s.FieldManager}); apierrors.IsNotFound(err) {
		_, err = client.Create(ctx, object, metav1.CreateOptions{FieldManager: k8s.FieldManager})
	}
	return err
}

// Delete removes a value.
func (s ConfigMaps) Delete(ctx context.Context, key Key) error {
	client, err := s.client()
	if err == nil {
		err = client.Delete(ctx, objectName(key), metav1.DeleteOptions{})
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (s ConfigMaps) lease(key Key) (*k8s.Lease, error) {
	cluster, err := s.Cluster()
	if err != nil {
		return nil, err
	}
	return cluster.Lease(k8s.Caller{AsKubeconfig: true}, s.Namespace, objectName(key))
}

// Lock takes a Lease. That of a process that died runs out in k8s.LeaseDuration.
func (s ConfigMaps) Lock(ctx context.Context, key Key) (context.Context, func(), error) {
	lease, err := s.lease(key)
	if err != nil {
		return nil, nil, err
	}
	held, release, err := lease.Acquire(ctx)
	if errors.Is(err, k8s.ErrLeaseHeld) {
		err = ErrLocked
	}
	return held, release, err
}

// Locked reports whether the Lease is being renewed.
func (s ConfigMaps) Locked(ctx context.Context, key Key) (bool, error) {
	lease, err := s.lease(key)
	if err != nil {
		return false, err
	}
	return lease.Held(ctx)
}

func deflate(data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(data) // a buffer takes everything
	_ = writer.Close()
	return packed.Bytes()
}

func inflate(object *corev1.ConfigMap) (data []byte, err error) {
	reader, err := gzip.NewReader(bytes.NewReader(object.BinaryData[dataKey]))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(reader, maxInflated))
	}
	if err != nil {
		return nil, ErrDamaged
	}
	return data, nil
}
