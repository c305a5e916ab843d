package k8s

import (
	"context"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/problem"
)

const (
	servedFor      = time.Second
	servedPatience = 500 * time.Millisecond
	// groupTimeout is how long one API group may take before it is reported as down.
	groupTimeout = 4 * time.Second

	aggregatedType = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"
)

// Served is everything that a cluster serves. It is shared: do not change it.
type Served struct {
	// Kinds has each kind's served versions, the preferred one first.
	Kinds map[schema.GroupKind][]Resource
	// Down names the group versions that are registered and do not answer.
	Down []string
}

// Served lists the cluster's kinds as of about a second ago. A group that is down hides no other.
func (c *Cluster) Served(ctx context.Context, caller Caller) (*Served, error) {
	if err := c.admit(ctx, caller); err != nil {
		return nil, err
	}
	served, err := c.served.get(ctx, func(ctx context.Context) (*Served, time.Duration, error) {
		served, err := c.discoverAll(ctx, asKubeconfig)
		if caller.Token != "" && (problem.Is(err, problem.Forbidden) || apierrors.IsUnauthorized(err)) {
			// The kubeconfig may hold no credentials of its own.
			served, err = c.discoverAll(ctx, caller)
		}
		return served, servedFor, err
	}, servedPatience, func(*Served) bool { return true })
	return served, c.Explain(asKubeconfig, err)
}

// An offering is what one group version serves.
type offering struct {
	schema.GroupVersion
	resources []metav1.APIResource
	down      bool
}

// discoverAll does without client-go's discovery client, which would link every API type into the program.
func (c *Cluster) discoverAll(ctx context.Context, caller Caller) (*Served, error) {
	var offerings []*offering
	var asking sync.WaitGroup
	for _, path := range []string{"/api", "/apis"} {
		root, err := fetchAs[discoveryRoot](ctx, c, caller, request{path: path, accept: aggregatedType})
		if err != nil {
			return nil, err
		}
		offerings = append(offerings, root.described()...)
		for _, o := range root.named() {
			offerings = append(offerings, o)
			asking.Go(func() { c.describe(ctx, caller, o) })
		}
	}
	asking.Wait()
	return c.tabulate(offerings), nil
}

func (c *Cluster) describe(ctx context.Context, caller Caller, o *offering) {
	ctx, cancel := context.WithTimeout(ctx, groupTimeout)
	defer cancel()
	list, err := fetchAs[metav1.APIResourceList](ctx, c, caller, request{path: groupVersionPath(o.GroupVersion)})
	o.resources, o.down = list.APIResources, err != nil && !apierrors.IsNotFound(err)
}

func (c *Cluster) tabulate(offerings []*offering) *Served {
	served := &Served{Kinds: map[schema.GroupKind][]Resource{}}
	for _, o := range offerings {
		if o.down {
			served.Down = append(served.Down, o.String())
			continue
		}
		c.kinds.learn(o.GroupVersion, o.resources)
		for _, r := range o.resources {
			if resource, ok := resourceOf(o.GroupVersion, r); ok {
				served.Kinds[resource.GroupKind()] = append(served.Kinds[resource.GroupKind()], resource)
			}
		}
	}
	slices.Sort(served.Down)
	return served
}
