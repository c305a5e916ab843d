package k8s

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"berth/internal/problem"
)

const (
	servedFor      = time.Second
	servedPatience = 500 * time.Millisecond
	// groupTimeout is how long one API group may take before it is reported as down.
	groupTimeout = 4 * time.Second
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
	served, err := c.served.get(ctx, func(context.Context) (*Served, time.Duration, error) {
		served, err := c.discoverAll(asKubeconfig)
		if caller.Token != "" && err != nil {
			// The kubeconfig may hold no credentials of its own.
			served, err = c.discoverAll(caller)
		}
		return served, servedFor, err
	}, servedPatience, func(*Served) bool { return true })
	return served, c.Explain(asKubeconfig, err)
}

func (c *Cluster) discoverAll(caller Caller) (*Served, error) {
	config, httpClient, err := c.clientFor(caller, groupTimeout)
	if err != nil {
		return nil, err
	}
	client, err := discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	// The function, unlike the client's method of that name, does not wait for a dead group twice.
	_, lists, err := discovery.ServerGroupsAndResources(client)
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, err
	}
	served := &Served{Kinds: map[schema.GroupKind][]Resource{}}
	for gv := range failed {
		served.Down = append(served.Down, gv.String())
	}
	slices.Sort(served.Down)
	for _, list := range lists {
		gv, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return nil, problem.From(err)
		}
		c.kinds.learn(gv, list.APIResources)
		for _, r := range list.APIResources {
			if resource, ok := resourceOf(gv, r); ok {
				served.Kinds[resource.GroupKind()] = append(served.Kinds[resource.GroupKind()], resource)
			}
		}
	}
	return served, nil
}
