package store_test

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"path/filepath"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/k8s"
	"berth/internal/store"
	"berth/test/sandbox"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFiles(t *testing.T) {
	tryStore(t, store.Files(filepath.Join(t.TempDir(), "not", "made", "yet")))
}

func TestConfigMaps(t *testing.T) {
	cluster, err := sandbox.Start(sandbox.Options{})
	must(t, err)
	t.Cleanup(cluster.Stop)
	clusters, err := k8s.Open(k8s.Options{Kubeconfigs: []string{cluster.Kubeconfig}})
	must(t, err)
	t.Cleanup(clusters.Close)
	home, err := clusters.Home("sandbox")
	must(t, err)
	s := store.ConfigMaps{Cluster: home, Namespace: "default"}
	tryStore(t, s)

	t.Run("a value that is not compressed hides no other", func(t *testing.T) {
		must(t, cluster.Apply(t.Context(), "{apiVersion: v1, kind: ConfigMap, metadata: {name: berth-mixed-bad, labels: {scheduling.berth/collection: mixed}}}"))
		must(t, s.Put(t.Context(), store.Key{Collection: "mixed", Name: "good"}, []byte("1")))
		items, err := s.List(t.Context(), "mixed")
		if err != nil || len(items) != 2 || !errors.Is(items[0].Err, store.ErrDamaged) || string(items[1].Data) != "1" {
			t.Errorf("got %v, %v", items, err)
		}
	})
	t.Run("the holder of a lock learns that it is lost", func(t *testing.T) {
		held, unlock, err := s.Lock(t.Context(), store.Key{Collection: "jobs", Name: "lost"})
		must(t, err)
		_, err = cluster.Kubectl(t.Context(), "patch", "lease", "berth-jobs-lost", "--type=merge", "--patch", `{"spec": {"holderIdentity": "another", "leaseDurationSeconds": 600}}`)
		must(t, err)
		<-held.Done()
		_, err = cluster.Client.CoordinationV1().Leases("default").Get(t.Context(), "berth-jobs-lost", metav1.GetOptions{})
		must(t, err)
		unlock()
	})
}

func tryStore(t *testing.T, s store.Store) {
	ctx, key := t.Context(), store.Key{Collection: "values", Name: "a"}
	t.Run("values", func(t *testing.T) {
		if items, err := s.List(ctx, key.Collection); err != nil || len(items) > 0 {
			t.Fatalf("an empty store lists %v, %v", items, err)
		}
		// The largest value, of what compresses worst in JSON.
		noise := make([]byte, store.MaxSize/4*3)
		_, _ = rand.Read(noise)
		largest := base64.StdEncoding.AppendEncode(nil, noise)
		for _, data := range [][]byte{[]byte("{}"), largest} {
			must(t, s.Put(ctx, key, data))
			if got, err := s.Get(ctx, key); err != nil || !bytes.Equal(got, data) {
				t.Fatalf("got %d bytes of %d, %v", len(got), len(data), err)
			}
		}
		must(t, s.Put(ctx, store.Key{Collection: "others", Name: "b"}, []byte("{}")))
		if items, err := s.List(ctx, key.Collection); err != nil || len(items) != 1 || items[0].Key != key || !bytes.Equal(items[0].Data, largest) {
			t.Fatalf("listed %d, %v", len(items), err)
		}
		must(t, errors.Join(s.Delete(ctx, key), s.Delete(ctx, key)))
		if _, err := s.Get(ctx, key); !errors.Is(err, store.ErrNotFound) {
			t.Fatalf("a deleted value gives %v", err)
		}
	})
	t.Run("locks", func(t *testing.T) {
		expectLocked := func(want bool) {
			t.Helper()
			if got, err := s.Locked(ctx, key); err != nil || got != want {
				t.Fatalf("locked is %v, %v", got, err)
			}
		}
		for range 2 {
			expectLocked(false)
			held, unlock, err := s.Lock(ctx, key)
			must(t, err)
			expectLocked(true)
			if _, _, err := s.Lock(ctx, key); !errors.Is(err, store.ErrLocked) || held.Err() != nil {
				t.Fatalf("a second lock gives %v, and the first %v", err, held.Err())
			}
			if items, err := s.List(ctx, key.Collection); err != nil || len(items) > 0 {
				t.Fatalf("a lock is listed: %v, %v", items, err)
			}
			unlock()
		}
	})
}
