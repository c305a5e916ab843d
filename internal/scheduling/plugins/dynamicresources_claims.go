package plugins

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth/internal/i18n"
	"berth/internal/scheduling/state"
)

// A deviceClaim is a ResourceClaim that exists, or would be made for a pod, as pods stand now.
type deviceClaim struct {
	object *resourcev1.ResourceClaim
	// allocation is nil while it has no devices.
	allocation *resourcev1.AllocationResult
	users      int
	// kept is true if it stays allocated whichever pods go.
	kept bool
	// changed is the count of changes when its users last did.
	changed int
}

// deviceClaims finds the claims of pods.
type deviceClaims struct {
	snapshot *state.Snapshot
	devices  *state.Devices
	byName   map[types.NamespacedName]*deviceClaim
	// generated has the claims that were made from templates, by their pod and their name in its spec.
	generated map[generatedClaim]*resourcev1.ResourceClaim
}

type generatedClaim struct{ namespace, pod, name string }

func newDeviceClaims(snapshot *state.Snapshot, devices *state.Devices) *deviceClaims {
	all := &deviceClaims{snapshot, devices, map[types.NamespacedName]*deviceClaim{}, map[generatedClaim]*resourcev1.ResourceClaim{}}
	for _, object := range devices.Claims {
		all.byName[types.NamespacedName{Namespace: object.Namespace, Name: object.Name}] = &deviceClaim{object: object}
		if owner := metav1.GetControllerOfNoCopy(object); owner != nil && owner.Kind == "Pod" {
			all.generated[generatedClaim{object.Namespace, owner.Name, object.Annotations[resourcev1.PodResourceClaimAnnotation]}] = object
		}
	}
	return all
}

func (all *deviceClaims) named(namespace, name string) *deviceClaim {
	return all.byName[types.NamespacedName{Namespace: namespace, Name: name}]
}

// stated gives the claims of a pod's spec, with a new one for each template. The text, unless zero, is why it cannot have them.
func (all *deviceClaims) stated(p *state.Pod) ([]*deviceClaim, i18n.Text) {
	var claims []*deviceClaim
	for _, entry := range p.Spec.ResourceClaims {
		claim, lack := all.resolve(p, entry)
		if claim == nil {
			return nil, lack
		}
		if !slices.Contains(claims, claim) {
			claims = append(claims, claim)
		}
	}
	return claims, i18n.Text{}
}

func (all *deviceClaims) resolve(p *state.Pod, entry corev1.PodResourceClaim) (*deviceClaim, i18n.Text) {
	if name := entry.ResourceClaimName; name != nil {
		switch claim := all.named(p.Namespace, *name); {
		case claim == nil:
			return nil, i18n.T("there is no ResourceClaim named %s", i18n.Public(*name))
		case claim.object.DeletionTimestamp != nil:
			return nil, i18n.T("the ResourceClaim %s is being deleted", i18n.Public(*name))
		default:
			return claim, i18n.Text{}
		}
	}
	if made := all.generated[generatedClaim{p.Namespace, p.Name, entry.Name}]; made != nil {
		return &deviceClaim{object: made}, i18n.Text{}
	}
	name := *cmp.Or(entry.ResourceClaimTemplateName, new(""))
	if all.devices.Template != nil {
		if template := all.devices.Template(p.Namespace, name); template != nil {
			return newDeviceClaim(p, entry.Name, template.Spec.Spec), i18n.Text{}
		}
	}
	return nil, i18n.T("there is no ResourceClaimTemplate named %s", i18n.Public(name))
}

func newDeviceClaim(p *state.Pod, name string, spec resourcev1.ResourceClaimSpec) *deviceClaim {
	return &deviceClaim{object: &resourcev1.ResourceClaim{ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace, Name: name}, Spec: spec}}
}

// withExtended adds the claim that the scheduler makes for the extended resources that no device plugin serves on a node.
func (all *deviceClaims) withExtended(claims []*deviceClaim, p *state.Pod, n *state.NodeInfo) []*deviceClaim {
	var requests []resourcev1.DeviceRequest
	for i, want := range p.Requests {
		if class := servingClass(all.snapshot, want.Name); class != nil && n.Allocatable.Of(want.Name) == 0 {
			requests = append(requests, resourcev1.DeviceRequest{Name: "request-" + strconv.Itoa(i), Exactly: &resourcev1.ExactDeviceRequest{
				DeviceClassName: class.Name, AllocationMode: resourcev1.DeviceAllocationModeExactCount, Count: want.Value,
			}})
		}
	}
	if requests == nil {
		return claims
	}
	return append(slices.Clip(claims), newDeviceClaim(p, "extended-resources", resourcev1.ResourceClaimSpec{Devices: resourcev1.DeviceClaim{Requests: requests}}))
}

// extendedResourcesRelease is the first in which a DeviceClass serves extended resources by default.
const extendedResourcesRelease = 36

func deviceClasses(snapshot *state.Snapshot) state.DeviceClasses {
	if read := snapshot.Objects.Devices.Classes; read != nil {
		return read()
	}
	return nil
}

func namesDeviceClass(resource corev1.ResourceName) bool {
	return strings.HasPrefix(string(resource), resourcev1.ResourceDeviceClassPrefix)
}

// servingClass is nil for a resource that no DeviceClass is known to serve.
func servingClass(snapshot *state.Snapshot, resource corev1.ResourceName) *resourcev1.DeviceClass {
	if !state.IsExtendedResource(resource) {
		return nil
	}
	return deviceClasses(snapshot).Serving(resource)
}

// claimsDevices reports whether pods need the DynamicResources filter on any node.
func claimsDevices(snapshot *state.Snapshot, class *state.PodClass) bool {
	return len(class.Spec.ResourceClaims) > 0 ||
		slices.ContainsFunc(class.Requests, func(want state.Resource) bool { return servingClass(snapshot, want.Name) != nil })
}

// requestedClasses lists the DeviceClasses that a claim names.
func requestedClasses(claim *resourcev1.ResourceClaim) []string {
	var names []string
	for _, request := range claim.Spec.Devices.Requests {
		if request.Exactly != nil {
			names = append(names, request.Exactly.DeviceClassName)
		}
		for _, alternative := range request.FirstAvailable {
			names = append(names, alternative.DeviceClassName)
		}
	}
	return names
}
