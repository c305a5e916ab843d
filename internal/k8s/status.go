package k8s

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth/internal/i18n"
	"berth/internal/problem"
)

const (
	statusTimeout  = 4 * time.Second
	statusFor      = 2 * time.Second
	statusPatience = 500 * time.Millisecond
)

// A Status says whether a cluster can be used.
type Status struct {
	// The context's name.
	Name string `json:"name" validate:"required"`
	// The UID of the kube-system namespace; empty where it cannot be read.
	ID string `json:"id" validate:"required"`
	// The Kubernetes version.
	Version string `json:"version" validate:"required"`
	Ready   bool   `json:"ready" validate:"required"`
	// Why it is not ready.
	Msg i18n.Text `json:"msg" validate:"required"`
	// The context's own namespace, if it names one.
	Namespace string `json:"namespace,omitzero"`
	// It is a Karmada control plane.
	Karmada bool `json:"karmada" validate:"required"`
	// For a cluster that is read from files, the moment that they show.
	AsOf time.Time `json:"asOf,omitzero"`
	// The other contexts with this id: they are the same cluster.
	SameAs []string `json:"sameAs" validate:"required"`
} // @name Cluster

// Statuses probes the caller's clusters, all at once, and waits a few seconds at most.
func (r *Registry) Statuses(ctx context.Context, caller Caller) []Status {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout+statusPatience)
	defer cancel()
	names := r.Names(caller)
	statuses := make([]Status, len(names))
	var probes sync.WaitGroup
	for i, name := range names {
		probes.Go(func() {
			c, err := r.Cluster(caller, name)
			if err == nil {
				statuses[i], err = c.statusFor(ctx, caller)
			}
			statuses[i].Name = name
			if err != nil {
				statuses[i].Ready, statuses[i].Msg = false, problem.From(err).Msg
			}
		})
	}
	probes.Wait()
	markTwins(statuses)
	return statuses
}

func markTwins(statuses []Status) {
	for i, status := range statuses {
		for _, other := range statuses {
			if status.ID != "" && other.ID == status.ID && other.Name != status.Name {
				statuses[i].SameAs = append(statuses[i].SameAs, other.Name)
			}
		}
	}
}

func (c *Cluster) statusFor(ctx context.Context, caller Caller) (Status, error) {
	if caller.Token != "" {
		// The kubeconfig may hold no credentials of its own.
		return c.probeStatus(ctx, caller), nil
	}
	status, err := c.status.get(ctx, func(ctx context.Context) (Status, time.Duration, error) {
		return c.probeStatus(ctx, asKubeconfig), statusFor, nil
	}, statusPatience, func(former Status) bool { return !former.Ready })
	if err == nil && status.Ready {
		err = c.admit(ctx, caller)
	}
	return status, c.Explain(caller, err)
}

func (c *Cluster) probeStatus(ctx context.Context, caller Caller) Status {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	status := Status{Namespace: c.target.namespace}
	if c.FromFiles() {
		status.AsOf = c.Now().UTC().Truncate(time.Second)
	}
	version, err := c.Version(ctx, caller)
	if err != nil {
		status.Msg = problem.From(err).Msg
		return status
	}
	status.Ready, status.Version = true, version
	if system, err := call(ctx, c, caller, func(ctx context.Context, conn *connection) (*corev1.Namespace, error) {
		return conn.typed.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	}); err == nil {
		status.ID = string(system.UID)
	}
	status.Karmada = c.getPath(ctx, caller, karmadaPath) == nil
	return status
}

// Version is the release of Kubernetes that the cluster runs.
func (c *Cluster) Version(ctx context.Context, caller Caller) (string, error) {
	return call(ctx, c, caller, func(ctx context.Context, conn *connection) (string, error) {
		server, err := conn.discovery.ServerVersionWithContext(ctx)
		if err != nil {
			return "", err
		}
		return server.GitVersion, nil
	})
}

// karmadaPath is one that the API server answers for itself, also while Karmada's own server is down.
const karmadaPath = "/apis/cluster.karmada.io"

// IsKarmada reports whether the cluster is a Karmada control plane. It asks once a minute at most.
func (c *Cluster) IsKarmada(ctx context.Context, caller Caller) bool {
	is, _ := c.karmada.get(ctx, func(ctx context.Context) (bool, time.Duration, error) {
		ctx, cancel := context.WithTimeout(ctx, statusTimeout)
		defer cancel()
		err := c.getPath(ctx, caller, karmadaPath)
		if apierrors.IsNotFound(err) {
			return false, time.Minute, nil
		}
		return err == nil, time.Minute, err
	}, 0, func(bool) bool { return true })
	return is
}

// getPath asks for a path whose status code is all that matters.
func (c *Cluster) getPath(ctx context.Context, caller Caller, path string) error {
	_, err := call(ctx, c, caller, func(ctx context.Context, conn *connection) ([]byte, error) {
		return conn.discovery.RESTClient().Get().AbsPath(path).DoRaw(ctx)
	})
	return err
}
