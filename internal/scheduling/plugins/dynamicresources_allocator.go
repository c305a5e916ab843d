package plugins

import (
	"context"
	"errors"
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"time"

	resourcev1 "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/dynamic-resource-allocation/structured"

	"berth/internal/scheduling/state"
)

// wholePoolsRelease is the first that passes over a pool until all its slices are published.
const wholePoolsRelease = 35

// allocatorFeatures has them all, since an API server stores the fields only of those that are on.
var allocatorFeatures = structured.Features{
	AdminAccess: true, CompatibilityGroups: true, ConsumableCapacity: true, DerivedAttributes: true, DeviceBindingAndStatus: true, DeviceTaints: true,
	FractionalCapacityRange: true, ListTypeAttributes: true, OptionalNodeOperations: true, PartitionableDevices: true, PrioritizedList: true,
}

var (
	deviceSelectors = sync.OnceValue(func() *cel.Cache {
		return cel.NewCache(256, cel.Features{EnableConsumableCapacity: true, EnableListTypeAttributes: true})
	})
	deviceSeed = maphash.MakeSeed()
)

// A deviceAllocator knows which devices are taken, and finds free ones with the scheduler's own library.
type deviceAllocator struct {
	devices *state.Devices
	classes classLister
	taken   structured.AllocatedState
	// holders counts the allocations of each device or share.
	holders map[structured.SharedDeviceID]int
	// digest is equal whenever the same devices are taken.
	digest           uint64
	usesPartialPools bool
}

func newDeviceAllocator(devices *state.Devices, classes state.DeviceClasses, usesPartialPools bool) *deviceAllocator {
	return &deviceAllocator{
		devices: devices, classes: classLister(classes), holders: map[structured.SharedDeviceID]int{}, usesPartialPools: usesPartialPools,
		taken: structured.AllocatedState{
			AllocatedDevices: sets.New[structured.DeviceID](), AllocatedSharedDeviceIDs: sets.New[structured.SharedDeviceID](),
			AggregatedCapacity: structured.NewConsumedCapacityCollection(),
		},
	}
}

// book takes (+1) or frees (-1) one device, or a share of one.
func (a *deviceAllocator) book(result *resourcev1.DeviceRequestAllocationResult, delta int) {
	if result.AdminAccess != nil && *result.AdminAccess {
		return
	}
	device := structured.MakeDeviceID(result.Driver, result.Pool, result.Device)
	share := structured.MakeSharedDeviceID(device, result.ShareID)
	a.holders[share] += delta
	a.digest += uint64(delta) * maphash.Comparable(deviceSeed, share)
	if result.ShareID == nil {
		setMember(a.taken.AllocatedDevices, device, a.holders[share] > 0)
		return
	}
	setMember(a.taken.AllocatedSharedDeviceIDs, share, a.holders[share] > 0)
	if consumed := structured.NewDeviceConsumedCapacity(device, result.ConsumedCapacity); delta > 0 {
		a.taken.AggregatedCapacity.Insert(consumed)
	} else {
		a.taken.AggregatedCapacity.Remove(consumed)
	}
}

func setMember[T comparable](set sets.Set[T], item T, member bool) {
	if member {
		set.Insert(item)
	} else {
		set.Delete(item)
	}
}

// allocate gives a result for each claim, or none if the node cannot serve them all. It books nothing, and takes its time from patience.
func (a *deviceAllocator) allocate(ctx context.Context, n *state.NodeInfo, claims []*resourcev1.ResourceClaim, patience *time.Duration) ([]resourcev1.AllocationResult, error) {
	reachable := a.devices.SlicesFor(n.Name)
	if len(reachable) == 0 && slices.ContainsFunc(claims, func(c *resourcev1.ResourceClaim) bool { return len(c.Spec.Devices.Requests) > 0 }) {
		return nil, nil
	}
	if *patience <= 0 {
		return nil, context.DeadlineExceeded
	}
	if a.usesPartialPools {
		countAsWhole(reachable)
	}
	selectors, start := deviceSelectors(), time.Now()
	ctx, cancel := context.WithTimeout(ctx, *patience)
	defer func() {
		cancel()
		*patience -= time.Since(start)
	}()
	// An allocator remembers what is left of shared counters, and so serves for one state only.
	allocator, err := structured.NewAllocator(ctx, allocatorFeatures, a.taken, a.classes, reachable, selectors)
	if err != nil {
		return nil, err
	}
	results, err := allocator.Allocate(ctx, n.Object, claims)
	if errors.Is(err, structured.ErrFailedAllocationOnNode) {
		return nil, nil
	}
	return results, err
}

// countAsWhole replaces the slices of each incomplete pool with copies that say there are no more.
func countAsWhole(all []*resourcev1.ResourceSlice) {
	type pool struct {
		driver string
		resourcev1.ResourcePool
	}
	published := map[pool]int64{}
	for _, slice := range all {
		published[pool{slice.Spec.Driver, slice.Spec.Pool}]++
	}
	for i, slice := range all {
		if count := published[pool{slice.Spec.Driver, slice.Spec.Pool}]; count != slice.Spec.Pool.ResourceSliceCount {
			all[i] = new(*slice)
			all[i].Spec.Pool.ResourceSliceCount = count
		}
	}
}

type classLister state.DeviceClasses

func (l classLister) List() ([]*resourcev1.DeviceClass, error) {
	return slices.Collect(maps.Values(l)), nil
}

func (l classLister) Get(name string) (*resourcev1.DeviceClass, error) {
	if l[name] == nil {
		return nil, apierrors.NewNotFound(resourcev1.Resource("deviceclasses"), name)
	}
	return l[name], nil
}
