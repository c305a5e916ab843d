package k8s

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	// ShortNames are those that kubectl takes, such as deploy.
	ShortNames map[schema.GroupKind][]string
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

// impatient gives up on a group that hangs. Before Kubernetes 1.30 each group is asked in a request of its own.
type impatient struct{ *discovery.DiscoveryClient }

func (d impatient) ServerResourcesForGroupVersionWithContext(ctx context.Context, groupVersion string) (*metav1.APIResourceList, error) {
	ctx, cancel := context.WithTimeout(ctx, groupTimeout)
	defer cancel()
	return d.DiscoveryClient.ServerResourcesForGroupVersionWithContext(ctx, groupVersion)
}

func (c *Cluster) discoverAll(ctx context.Context, caller Caller) (*Served, error) {
	return call(ctx, c, caller, func(ctx context.Context, conn *connection) (*Served, error) {
		groups, lists, err := discovery.ServerGroupsAndResourcesWithContext(ctx, impatient{conn.discovery})
		failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
		if err != nil && !partial {
			return nil, err
		}
		served := c.tabulate(groups, lists)
		for gv, err := range failed {
			if apierrors.IsNotFound(err) {
				c.kinds.learn(gv, nil)
			} else {
				served.Down = append(served.Down, gv.String())
			}
		}
		slices.Sort(served.Down)
		return served, nil
	})
}

// tabulate goes by the groups, which name their preferred version first. The lists are in no order.
func (c *Cluster) tabulate(groups []*metav1.APIGroup, lists []*metav1.APIResourceList) *Served {
	byVersion := map[string][]metav1.APIResource{}
	for _, list := range lists {
		byVersion[list.GroupVersion] = list.APIResources
	}
	kinds, shortNames := map[schema.GroupKind][]Resource{}, map[schema.GroupKind][]string{}
	for _, group := range groups {
		for _, version := range group.Versions {
			gv := schema.GroupVersion{Group: group.Name, Version: version.Version}
			resources, answered := byVersion[gv.String()]
			if answered {
				c.kinds.learn(gv, resources)
			}
			for _, r := range resources {
				if resource, ok := resourceOf(gv, r); ok {
					kinds[resource.GroupKind()] = append(kinds[resource.GroupKind()], resource)
					shortNames[resource.GroupKind()] = r.ShortNames
				}
			}
		}
	}
	return &Served{Kinds: kinds, ShortNames: shortNames}
}
