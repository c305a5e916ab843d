package rename

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/i18n"
	"berth/internal/karmada"
	"berth/internal/patch"
)

// A site is where the objects of one resource name members.
type site struct {
	resource schema.GroupVersionResource
	find     finder
}

const suspendedOn = "spec.suspension.dispatchingOnClusters.clusterNames"

// affinities gives the two lists of names in each of these affinities.
func affinities(prefix string, paths ...string) (lists []string) {
	for _, path := range paths {
		lists = append(lists, prefix+path+".clusterNames", prefix+path+".exclude")
	}
	return lists
}

func placementPaths(prefix string) []string {
	return affinities(prefix, "clusterAffinity", "clusterAffinities[]", "clusterAffinities[].overflowAffinities[]",
		"replicaScheduling.weightPreference.staticWeightList[].targetCluster")
}

// sharedSites hold both names while both exist, so that the new one is treated like the old from the start.
func sharedSites() []site {
	overrides := at(affinities("spec.", "overrideRules[].targetCluster", "targetCluster")...)
	return []site{
		{karmada.PolicyResource("overridepolicies"), overrides},
		{karmada.PolicyResource("clusteroverridepolicies"), overrides},
		{karmada.PolicyResource("propagationpolicies"), at(suspendedOn)},
		{karmada.PolicyResource("clusterpropagationpolicies"), at(suspendedOn)},
		{karmada.PolicyResource("clustertaintpolicies"), at(affinities("spec.", "targetClusters")...)},
		{schema.GroupVersionResource{Group: "search.karmada.io", Version: "v1alpha1", Resource: "resourceregistries"}, at(affinities("spec.", "targetCluster")...)},
		{schema.GroupVersionResource{Group: "remedy.karmada.io", Version: "v1alpha1", Resource: "remedies"}, at("spec.clusterAffinity.clusterNames")},
		{schema.GroupVersionResource{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "clusterroles"}, memberRules},
	}
}

// exclusiveSites hold one name or the other: both would double the member's replicas or its quota.
func exclusiveSites() []site {
	placement := at(placementPaths("spec.placement.")...)
	return []site{
		{karmada.PolicyResource("propagationpolicies"), placement},
		{karmada.PolicyResource("clusterpropagationpolicies"), placement},
		{karmada.PolicyResource("federatedresourcequotas"), at("spec.staticAssignments[].clusterName")},
	}
}

func allSites() []site { return append(exclusiveSites(), sharedSites()...) }

// memberRules finds the resourceNames of the rules that are about members. An aggregated role follows its parts.
func memberRules(role map[string]any) []field {
	if role["aggregationRule"] != nil {
		return nil
	}
	return slices.DeleteFunc(at("rules[].resourceNames")(role), func(f field) bool {
		groups, _, _ := unstructured.NestedStringSlice(f.parent, "apiGroups")
		resources, _, _ := unstructured.NestedStringSlice(f.parent, "resources")
		return !slices.Contains(groups, karmada.Clusters.Group) && !slices.Contains(groups, "*") ||
			!slices.ContainsFunc(resources, func(resource string) bool {
				resource, _, _ = strings.Cut(resource, "/")
				return resource == karmada.Clusters.Resource || resource == "*"
			})
	})
}

// list returns nothing for a resource that is not installed.
func (r *Renamer) list(ctx context.Context, resource schema.GroupVersionResource) ([]*unstructured.Unstructured, error) {
	objects, err := karmada.List(ctx, r.client.Resource(resource))
	return objects, ignoreNotFound(err)
}

func (s site) edit(how renaming) func(*unstructured.Unstructured) {
	return func(object *unstructured.Unstructured) {
		how.apply(object.Object, s.find)
		if !how.keep {
			how.applyInAnnotation(object, corev1.LastAppliedConfigAnnotation, s.find)
			how.applyInAnnotation(object, patch.HistoryAnnotation, s.find.inHistory)
		}
	}
}

// rewrite renames at these sites. If it had to write, it asks to be called again, so that the step ends on
// a pass that found nothing to do, and Karmada has had a moment to see the writes.
func (r *run) rewrite(ctx context.Context, sites []site, how renaming) error {
	var wrote atomic.Bool
	for _, s := range sites {
		objects, err := r.list(ctx, s.resource)
		if err != nil {
			return err
		}
		if err := each(ctx, objects, func(ctx context.Context, object *unstructured.Unstructured) error {
			if !s.names(object, how.from) {
				return nil
			}
			changed, err := change(ctx, r.client.Resource(s.resource).Namespace(object.GetNamespace()), object, s.edit(how))
			wrote.CompareAndSwap(false, changed)
			return err
		}); err != nil {
			return err
		}
	}
	if wrote.Load() {
		return waiting{i18n.T("Something keeps putting the name %s back into policies or roles.", how.from)}
	}
	return nil
}
