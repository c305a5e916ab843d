package k8s

import (
	"context"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/problem"
)

// A kindTable holds the kinds of each group version that has been asked for, by every lower-case name.
type kindTable struct {
	mu    sync.RWMutex
	known map[schema.GroupVersion]map[string]Resource
}

func (t *kindTable) find(gv schema.GroupVersion, name string) (Resource, bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	resource, ok := t.known[gv][strings.ToLower(name)]
	return resource, ok
}

// learn replaces what is known of a group version. With no resources it forgets.
func (t *kindTable) learn(gv schema.GroupVersion, resources []metav1.APIResource) {
	names := map[string]Resource{}
	for _, r := range resources {
		if resource, ok := resourceOf(gv, r); ok {
			names[r.Name], names[r.SingularName], names[strings.ToLower(r.Kind)] = resource, resource, resource
		}
	}
	delete(names, "")
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.known == nil {
		t.known = map[schema.GroupVersion]map[string]Resource{}
	}
	t.known[gv] = names
}

// resourceOf leaves out subresources, which repeat their parent's kind.
func resourceOf(gv schema.GroupVersion, r metav1.APIResource) (Resource, bool) {
	return Resource{gv.WithResource(r.Name), r.Kind, r.Namespaced}, isSegment(r.Name) && r.Kind != ""
}

// Resolve finds a kind by its name in any letter case, singular or plural. The core group is "".
// It asks the cluster only about a kind that it does not know, and only about that kind's own group.
func (c *Cluster) Resolve(ctx context.Context, caller Caller, group, version, kind string) (Resource, error) {
	gv := schema.GroupVersion{Group: strings.ToLower(group), Version: strings.ToLower(version)}
	if resource, ok := c.kinds.find(gv, kind); ok {
		return resource, nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	resource, err := c.discover(ctx, caller, gv, kind)
	return resource, c.Explain(caller, err)
}

func (c *Cluster) discover(ctx context.Context, caller Caller, gv schema.GroupVersion, kind string) (Resource, error) {
	if err := c.admit(ctx, caller); err != nil {
		return Resource{}, err
	}
	versions, err := c.versionsOf(ctx, caller, gv.Group)
	if err != nil {
		return Resource{}, err
	}
	if slices.Contains(versions, gv.Version) {
		if err := c.refresh(ctx, caller, gv); err != nil {
			return Resource{}, err
		}
		if resource, ok := c.kinds.find(gv, kind); ok {
			return resource, nil
		}
	}
	return c.diagnose(ctx, caller, gv, kind, versions)
}

// versionsOf lists a group's versions. The list of groups answers even when one of them is down.
func (c *Cluster) versionsOf(ctx context.Context, caller Caller, group string) ([]string, error) {
	if group == "" {
		return []string{"v1"}, nil
	}
	groups, err := paced(ctx, c, caller, "groups", func(ctx context.Context, conn *connection) (groups metav1.APIGroupList, err error) {
		// ServerGroups would ask for the core group too, and leave out the versions that are down.
		err = conn.discovery.RESTClient().Get().AbsPath("/apis").Do(ctx).Into(&groups)
		return groups, err
	})
	var versions []string
	for _, g := range groups.Groups {
		for _, v := range g.Versions {
			if g.Name == group {
				versions = append(versions, v.Version)
			}
		}
	}
	return versions, err
}

func (c *Cluster) refresh(ctx context.Context, caller Caller, gv schema.GroupVersion) error {
	list, err := paced(ctx, c, caller, gv.String(), func(ctx context.Context, conn *connection) (*metav1.APIResourceList, error) {
		return conn.discovery.ServerResourcesForGroupVersionWithContext(ctx, gv.String())
	})
	switch {
	case err == nil:
		c.kinds.learn(gv, list.APIResources)
		return nil
	case apierrors.IsNotFound(err):
		c.kinds.learn(gv, nil)
		return nil
	case gv.Group != "" && problem.Is(c.Explain(caller, err), problem.ClusterUnavailable):
		// The list of groups has just answered, so the fault is this group's alone.
		return groupDown(gv, err)
	}
	return err
}

func groupDown(gv schema.GroupVersion, cause error) error {
	return problem.New(problem.KindNotReady, "the API group %s is registered but does not answer; check its APIService and the pods behind it",
		gv.String()).Because(cause)
}
