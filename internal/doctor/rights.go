package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/inventory"
	"berth/internal/k8s"
	"berth/internal/source/live"
)

// A need is a set of rights of the kubeconfig's own identity, and what is lost without them.
type need struct {
	what, without string
	rights        []k8s.Access
	// optional rights are not put into the binding.
	optional bool
}

func needs(served *k8s.Served, workloads *inventory.Workloads) []need {
	var placement []k8s.Resource
	resources := slices.Concat(slices.Collect(maps.Values(served.Kinds))...)
	for _, source := range live.Watched() {
		if i := slices.IndexFunc(resources, func(r k8s.Resource) bool { return r.GroupVersionResource == source.Resource }); i >= 0 {
			placement = append(placement, resources[i])
		}
	}
	listed := workloads.Resources(served)
	return []need{
		{what: "cache workloads", without: "they are read from the API server each time", rights: rightsOn(listed, "get", "list", "watch")},
		{what: "follow nodes and pods", without: "previews are slower or incomplete", rights: rightsOn(placement, "list", "watch")},
		{
			what: "edit workloads as the kubeconfig", without: "this limits only the sign-in link and tokens made without --user",
			rights: rightsOn(listed, "get", "patch"), optional: true,
		},
	}
}

func rightsOn(resources []k8s.Resource, verbs ...string) []k8s.Access {
	var rights []k8s.Access
	for _, resource := range resources {
		for _, verb := range verbs {
			rights = append(rights, resource.In("").Access(verb))
		}
	}
	return rights
}

func impersonationOf(user k8s.Caller) []k8s.Access {
	rights := []k8s.Access{{Verb: "impersonate", Resource: "users", Name: user.KubernetesUser()}}
	if namespace, name, ok := k8s.ServiceAccount(user.KubernetesUser()); ok {
		rights[0].Resource, rights[0].Namespace, rights[0].Name = "serviceaccounts", namespace, name
	}
	for _, group := range user.Groups {
		rights = append(rights, k8s.Access{Verb: "impersonate", Resource: "groups", Name: group})
	}
	if user.ActAs != "" {
		rights = append(rights, k8s.Access{Verb: "impersonate", Group: authenticationv1.GroupName, Resource: "userextras", Subresource: k8s.UserExtra})
	}
	return rights
}

func (r *Report) checkRights(ctx context.Context, c *k8s.Cluster, n need) error {
	missing, err := lacking(ctx, c, n.rights)
	switch {
	case err != nil:
		return err
	case len(missing) == 0:
		r.add(OK, "has the rights to %s", n.what)
	case n.optional:
		r.add(Note, "lacks the rights to %s in every namespace; %s", n.what, n.without)
	default:
		r.add(Fail, "lacks the rights to %s, so %s: it may not list and watch all %s", n.what, n.without, describe(missing))
		r.missing = append(r.missing, missing...)
	}
	return nil
}

func lacking(ctx context.Context, c *k8s.Cluster, rights []k8s.Access) ([]k8s.Access, error) {
	allowed, err := c.CanEach(ctx, self, rights)
	var missing []k8s.Access
	for i, right := range rights {
		if !allowed[i] {
			missing = append(missing, right)
		}
	}
	return missing, err
}

func describe(rights []k8s.Access) string {
	names := make([]string, len(rights))
	for i, right := range rights {
		names[i] = strings.TrimSuffix(schema.GroupResource{Group: right.Group, Resource: right.Resource}.String()+"/"+right.Subresource+right.Name, "/")
	}
	return strings.Join(slices.Compact(names), ", ")
}
