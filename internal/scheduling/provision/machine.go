package provision

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"berth/internal/scheduling/state"
)

const (
	mebibyte = 1 << 20
	// No cloud's machines have more.
	mostCPUs, mostGPUs, mostMemory = 896, 16, 32 << 40
	// The kubelet keeps at least this many thousandths of a CPU from pods. With the kernel, it keeps this part of the memory.
	reservedCPU, reservedMemory = 60, 0.05
	// Karpenter counts at least this part of a type's stated memory against a limit.
	countedMemory = 0.9
	// A machine of which nothing says otherwise has this much memory for each CPU, and takes so many pods.
	ampleMemory, usualPods = 8 << 30, 110
)

const nvidiaGPU = "nvidia.com/gpu"

// gpuMakers names the maker of the GPUs behind each resource.
var gpuMakers = map[corev1.ResourceName]string{nvidiaGPU: "nvidia", "amd.com/gpu": "amd"}

var accelerators = []corev1.ResourceName{"aws.amazon.com/neuron", "aws.amazon.com/neuroncore", "habana.ai/gaudi"}

// A machine is what is known of an instance type, or of several that the requirements do not tell apart.
type machine struct {
	// labels are by canonical key.
	labels map[string]string
	// cpus and memoryPerCPU, in GiB, are zero if they are not known.
	cpus, mostCPUs      int64
	memoryPerCPU        float64
	leastGPUs, mostGPUs int64
	accelerators        bool
	// allocatable is what such a node is seen, or declared, to offer.
	allocatable state.Resources
}

func anyMachine() machine {
	return machine{labels: map[string]string{}, mostCPUs: mostCPUs, mostGPUs: mostGPUs, accelerators: true}
}

// machines lists those that the requirements leave to choose from.
func (p *Pool) machines(all requirements) []machine {
	var listed []machine
	switch {
	case p.Declared && len(p.Allocatable)+len(p.nodes) > 0:
		listed = append(listed, p.declaredMachine())
	case all.listed(typeKey) != nil:
		for _, name := range all.listed(typeKey) {
			listed = append(listed, p.machineOfType(name))
		}
	case all.listed(azureFamilyKey) != nil:
		for _, family := range all.listed(azureFamilyKey) {
			listed = append(listed, azureMachine(family))
		}
	default:
		for _, family := range firstListed(all, familyKey, categoryKey) {
			for _, size := range firstListed(all, sizeKey) {
				listed = append(listed, awsMachine(family, size))
			}
		}
	}
	return slices.DeleteFunc(listed, func(m machine) bool { return !m.meets(all) })
}

// firstListed gives the values of the first key that has a list of them, or else one that stands for any.
func firstListed(all requirements, keys ...string) []string {
	for _, key := range keys {
		if values := all.listed(key); values != nil {
			return values
		}
	}
	return []string{""}
}

func (m machine) meets(all requirements) bool {
	for key, value := range m.labels {
		if !all.allow(key, value, true) {
			return false
		}
	}
	return true
}

// machineOfType prefers what nodes of the type show to what its name tells.
func (p *Pool) machineOfType(name string) machine {
	m, known := p.types[name]
	if known {
		return m
	}
	m = machineNamed(name)
	if nodes := sample(p.model.NodesWith(typeKey, name)); len(nodes) > 0 {
		m.allocatable = largest(nodes)
		for key, value := range nodes[0].Object.Labels {
			if key = canonical(key); key == corev1.LabelArchStable || strings.HasPrefix(key, aws+"/instance-") && !strings.HasSuffix(key, "tenancy") {
				m.labels[key] = value
			}
		}
		if m.cpus == 0 {
			m.cpus = (m.allocatable.Of(corev1.ResourceCPU) + 999) / 1000
		}
		// A node that shares its GPUs offers more than its label says.
		if count := cmp.Or(number(m.labels[gpuCountKey]), m.allocatable.Of(nvidiaGPU)); count > 0 {
			m.leastGPUs, m.mostGPUs = count, count
		}
	}
	p.types[name] = m
	return m
}

// declaredMachine is modelled on the pool's nodes, where the config does not say otherwise.
func (p *Pool) declaredMachine() machine {
	m := anyMachine()
	m.allocatable = slices.DeleteFunc(largest(p.nodes), func(r state.Resource) bool { _, found := p.Allocatable[r.Name]; return found })
	stated := state.NewResources(p.Allocatable)
	for name := range p.Allocatable {
		m.allocatable = append(m.allocatable, state.Resource{Name: name, Value: stated.Of(name)})
	}
	return m
}

// largest gives the most that any of the nodes has of each resource.
func largest(nodes []*state.NodeInfo) (most state.Resources) {
	for _, n := range nodes {
		for _, r := range n.Allocatable {
			most = most.Plus(state.Resources{{Name: r.Name, Value: max(0, r.Value-most.Of(r.Name))}}, 1)
		}
	}
	return most
}

// size gives the smallest such machine that has room for the requests. Its allocatable is nil if none has.
func (p *Pool) size(m machine, all requirements, requests state.Resources) (capacity, allocatable state.Resources) {
	allocatable = append(state.Resources{}, m.allocatable...)
	if !p.Declared {
		// Another node class may give the same type a larger disk.
		allocatable = slices.DeleteFunc(allocatable, func(r state.Resource) bool { return r.Name == corev1.ResourceEphemeralStorage })
	}
	compute, fits := p.compute(m, all, requests)
	devices, has := m.devices(all, requests)
	if p.Declared && m.allocatable != nil {
		devices, has = nil, true
	}
	if !fits || !has {
		return nil, nil
	}
	usable := state.Resources{
		{Name: corev1.ResourceCPU, Value: compute.cpus*1000 - reservedCPU},
		{Name: corev1.ResourceMemory, Value: int64(float64(compute.memory) * (1 - reservedMemory))},
		{Name: corev1.ResourcePods, Value: max(usualPods, requests.Of(corev1.ResourcePods))},
	}
	// What is known stands. Of the rest, the machine has what it is asked for, if it can have that at all.
	for _, r := range slices.Concat(usable, devices, slices.DeleteFunc(slices.Clone(requests), func(r state.Resource) bool { return !p.mayHave(m, r.Name) })) {
		if !slices.ContainsFunc(allocatable, func(known state.Resource) bool { return known.Name == r.Name }) {
			allocatable = append(allocatable, r)
		}
	}
	if slices.ContainsFunc(requests, func(r state.Resource) bool { return r.Value > allocatable.Of(r.Name) }) {
		return nil, nil
	}
	return append(devices,
		state.Resource{Name: corev1.ResourceCPU, Value: compute.cpus * 1000},
		state.Resource{Name: corev1.ResourceMemory, Value: int64(float64(compute.memory) * countedMemory)},
		state.Resource{Name: state.ResourceNodes, Value: 1},
	), allocatable
}

// mayHave reports whether the machine could offer a resource of which its type says nothing.
func (p *Pool) mayHave(m machine, name corev1.ResourceName) bool {
	switch {
	case gpuMakers[name] != "" || slices.Contains(accelerators, name):
		return false
	case p.Declared:
		return m.allocatable == nil || !strings.Contains(string(name), "/")
	}
	return name == corev1.ResourceEphemeralStorage || strings.HasPrefix(string(name), "vpc.amazonaws.com/") ||
		slices.ContainsFunc(p.nodes, func(n *state.NodeInfo) bool { return n.Allocatable.Of(name) > 0 })
}

// A compute is whole CPUs, and bytes of memory.
type compute struct{ cpus, memory int64 }

// compute gives the fewest CPUs and the least memory that the machine could have for the requests.
func (p *Pool) compute(m machine, all requirements, requests state.Resources) (c compute, possible bool) {
	memory := int64(math.Ceil(float64(requests.Of(corev1.ResourceMemory))/(1-reservedMemory))) + 1
	perCPU := m.memoryPerCPU * (1 << 30)
	if c.cpus = m.cpus; c.cpus == 0 {
		least := (requests.Of(corev1.ResourceCPU) + reservedCPU + 999) / 1000
		if perCPU > 0 {
			least = max(least, int64(math.Ceil(float64(memory)/perCPU)))
		}
		c.cpus = all.smallest(cpuKey, p.usualCPUs(least))
	}
	if m.cpus > 0 && perCPU > 0 {
		c.memory = int64(float64(m.cpus) * perCPU)
		possible = all.allow(memoryKey, strconv.FormatInt(c.memory/mebibyte, 10), true) || m.labels[memoryKey] != ""
	} else {
		if _, limited := p.Limits[corev1.ResourceMemory]; !limited && len(all[memoryKey]) == 0 {
			memory = max(memory, c.cpus*cmp.Or(int64(perCPU), ampleMemory))
		}
		least := (memory + mebibyte - 1) / mebibyte
		c.memory = all.smallest(memoryKey, least) * mebibyte
		possible = c.memory > 0 && c.memory <= mostMemory
	}
	return c, possible && c.cpus > 0 && c.cpus <= m.mostCPUs && all.allow(cpuKey, strconv.FormatInt(c.cpus, 10), true)
}

// usualCPUs rounds up to a number that the pool's cloud has machines of.
func (p *Pool) usualCPUs(least int64) int64 {
	step := int64(2)
	if least <= 2 {
		return least
	} else if p.Provider == aws || p.Provider == autoMode {
		step = 4
	}
	return (least + step - 1) / step * step
}

// smallest gives the lowest value from least on that a numeric label may have, or zero.
func (all requirements) smallest(key string, least int64) (smallest int64) {
	for _, text := range append(all.representatives(key), strconv.FormatInt(least, 10)) {
		if value := number(text); value >= least && (smallest == 0 || value < smallest) && all.allow(key, text, true) {
			smallest = value
		}
	}
	return smallest
}

// devices gives the GPUs and accelerators that the machine would have, and whether the requirements allow that.
func (m machine) devices(all requirements, requests state.Resources) (devices state.Resources, possible bool) {
	gpus := state.Resource{Name: nvidiaGPU, Value: m.leastGPUs}
	for _, r := range requests {
		if maker := gpuMakers[r.Name]; maker != "" && m.allocatable.Of(r.Name) < r.Value {
			if known := m.labels[gpuMakerKey]; !all.allow(gpuMakerKey, maker, true) || known != "" && known != maker {
				return nil, false
			}
			gpus = state.Resource{Name: r.Name, Value: max(r.Value, m.leastGPUs)}
		} else if m.accelerators && slices.Contains(accelerators, r.Name) {
			devices = append(devices, r)
		}
	}
	for key := range all {
		if strings.HasPrefix(key, gpuPrefix) && !all.allow(key, "", false) {
			gpus.Value = max(gpus.Value, 1)
		}
	}
	if gpus.Value == 0 {
		return devices, true
	}
	gpus.Value = all.smallest(gpuCountKey, gpus.Value)
	return append(devices, gpus), gpus.Value > 0 && gpus.Value <= m.mostGPUs
}
