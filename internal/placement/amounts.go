package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// An amount is so much of one resource, counted as the scheduler counts: CPU in thousandths, the
// rest in whole units.
type amount struct {
	name  corev1.ResourceName
	value int64
}

// amounts is a resource list. It is short, so a scan beats a map.
type amounts []amount

func newAmounts(list corev1.ResourceList) amounts {
	all := make(amounts, 0, len(list))
	for name, quantity := range list {
		value := quantity.Value()
		if name == corev1.ResourceCPU {
			value = quantity.MilliValue()
		}
		if value > 0 {
			all = append(all, amount{name, value})
		}
	}
	slices.SortFunc(all, func(a, b amount) int { return cmp.Compare(a.name, b.name) })
	return all
}

func (a amounts) of(name corev1.ResourceName) int64 {
	for _, one := range a {
		if one.name == name {
			return one.value
		}
	}
	return 0
}

// plus adds other, so many times, in place.
func (a amounts) plus(other amounts, times int) amounts {
	for _, one := range other {
		at := slices.IndexFunc(a, func(mine amount) bool { return mine.name == one.name })
		if at < 0 {
			at, a = len(a), append(a, amount{name: one.name})
		}
		a[at].value += one.value * int64(times)
	}
	return a
}

func (a amount) quantity() *resource.Quantity {
	switch {
	case a.name == corev1.ResourceCPU:
		return resource.NewMilliQuantity(a.value, resource.DecimalSI)
	case a.name != corev1.ResourcePods && a.value%1024 == 0:
		return resource.NewQuantity(a.value, resource.BinarySI)
	default:
		return resource.NewQuantity(a.value, resource.DecimalSI)
	}
}

func (a amounts) words() map[string]string {
	all := make(map[string]string, len(a))
	for _, one := range a {
		all[string(one.name)] = one.quantity().String()
	}
	return all
}
