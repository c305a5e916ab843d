package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes/scheme"

	"berth/test/sandbox"
)

// A storable is a built-in object that has its apiVersion and kind set.
type storable interface {
	runtime.Object
	metav1.Object
}

// store writes n objects straight into etcd, as the API server would have: many times faster than
// creating them. The API server should be stopped meanwhile. folder is the resource's own, such as "pods".
func (b *bench) store(c *sandbox.Cluster, folder string, n int, object func(i int) storable) error {
	const perTransaction = 100
	type put struct {
		Key   []byte `json:"key"`
		Value []byte `json:"value"`
	}
	codec := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)
	return b.inParallel((n+perTransaction-1)/perTransaction, 4, func(batch int) error {
		var puts []map[string]put
		for i := batch * perTransaction; i < min(n, (batch+1)*perTransaction); i++ {
			obj := object(i)
			obj.SetUID(uuid.NewUUID())
			obj.SetCreationTimestamp(metav1.Now())
			value, err := runtime.Encode(codec, obj)
			if err != nil {
				return err
			}
			key := "/registry/" + folder + "/" + strings.TrimPrefix(obj.GetNamespace()+"/"+obj.GetName(), "/")
			puts = append(puts, map[string]put{"requestPut": {[]byte(key), value}})
		}
		return transact(c, puts)
	})
}

func transact(c *sandbox.Cluster, operations any) error {
	body, err := json.Marshal(map[string]any{"success": operations})
	if err != nil {
		return err
	}
	resp, err := http.Post(c.EtcdURL+"/v3/kv/txn", "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	reply, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("etcd answers %s: %s", resp.Status, reply)
	}
	return err
}
