package offline

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth/internal/i18n"
	"berth/internal/kinds"
	"berth/internal/source"
)

// markUnknown tells the resources that are empty from those that the files say nothing of. A snapshot names those
// that it has listed. A dump seldom has every kind, so there a resource with no object is unknown, with two exceptions.
func (c *Cluster) markUnknown(catalogue *kinds.Catalogue) {
	known := c.completeStorage()
	for _, r := range c.Header.Listed {
		known = append(known, r.GroupResource())
	}
	controllers := map[schema.GroupKind]bool{}
	for _, pod := range c.resource(source.Pods.GroupResource()).objects {
		controllers[pod.controller] = true
	}
	for kind, r := range c.resources {
		// The pods show which workloads there are.
		needless := catalogue.IsWorkload(kind) && !controllers[kind]
		if len(r.objects) == 0 && !needless && !slices.Contains(known, r.GroupResource()) {
			r.lacks = i18n.T("the files hold no %s", r.Kind)
		}
	}
	// Objects that other files add to a snapshot are not all that the cluster has.
	for _, r := range c.Header.Forbidden {
		c.resources[r.groupKind()].lacks = i18n.T("whoever made the snapshot could not list %s", r.GroupResource().String())
	}
}

// completeStorage takes a dump that describes storage to describe all of it, unless a claim names a volume and it has none.
func (c *Cluster) completeStorage() []schema.GroupResource {
	claims := c.resource(source.Claims.GroupResource()).objects
	if c.Header.Format > 0 || len(claims)+len(c.resource(source.StorageClasses.GroupResource()).objects) == 0 {
		return nil
	}
	var whole []schema.GroupResource
	for _, collection := range []source.Collection{source.Claims, source.CSIDrivers, source.CSINodes, source.Capacities, source.Attachments} {
		whole = append(whole, collection.GroupResource())
	}
	if !slices.ContainsFunc(claims, func(claim *Object) bool { return claim.reserves != "" }) {
		whole = append(whole, source.Volumes.GroupResource())
	}
	return whole
}

// reserveNamedVolumes marks as bound each volume that a bound claim names, as the volume controller would.
func (c *Cluster) reserveNamedVolumes() error {
	volumes := c.resource(source.Volumes.GroupResource())
	for _, claim := range c.resource(source.Claims.GroupResource()).objects {
		at, found := volumes.from("", claim.reserves)
		if !found {
			continue
		}
		var volume corev1.PersistentVolume
		if err := volumes.objects[at].Decode(&volume); err != nil {
			return err
		}
		if source.IsUnbound(&volume) {
			volume.Status.Phase = corev1.VolumeBound
			if err := volumes.objects[at].store(&volume); err != nil {
				return err
			}
		}
	}
	return nil
}
