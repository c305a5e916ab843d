package kinds

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Container is the main container that an operator supplies.
type Container struct {
	Name string `yaml:"name"`
	// Resources is the path of its requests and limits, unless the pod spec's container of that name has them.
	Resources string `yaml:"resources"`
	// Requests apply where nothing gives any.
	Requests map[string]any `yaml:"requests"`
	// Sizing names an operator that works out the requests from fields of its own.
	Sizing string `yaml:"sizing"`
}

const (
	sparkSizing    = "spark"
	kubeVirtSizing = "kubevirt"
)

// supplyContainers gives a pod spec the containers that its operator would, as far as they take room.
func (t *Template) supplyContainers(spec, source map[string]any) {
	supplied := t.spec.Container
	main := map[string]any{"name": "main", "image": cmp.Or(stringAt(source, "image"), "unknown"), "resources": source["resources"]}
	if supplied == nil {
		spec["containers"] = []any{main}
		return
	}
	main["name"], main["resources"] = cmp.Or(supplied.Name, "main"), nil
	containers, _ := source["containers"].([]any)
	containers = slices.DeleteFunc(slices.Clone(containers), func(container any) bool {
		fields, _ := container.(map[string]any)
		if fields["name"] == main["name"] {
			maps.Copy(main, fields)
		}
		return fields["name"] == main["name"]
	})
	if blank(main["resources"]) && supplied.Resources != "" {
		main["resources"] = t.at(supplied.Resources)
	}
	if blank(main["resources"]) && supplied.Requests != nil {
		main["resources"] = map[string]any{"requests": t.filled(supplied.Requests)}
	}
	switch supplied.Sizing {
	case sparkSizing:
		sidecars, _ := t.at("sidecars").([]any)
		containers = append(containers, sidecars...)
		main["resources"] = overlaid(main["resources"], map[string]any{"requests": t.sparkRequests()})
	case kubeVirtSizing:
		declared, _ := main["resources"].(map[string]any)
		main["resources"] = overlaid(map[string]any{"requests": machineRequests(source)}, declared)
		spec["volumes"] = machineClaims(source)
	}
	spec["containers"] = append([]any{main}, containers...)
}

// sparkRequests are a driver's or an executor's cores, its memory with Spark's overhead, and its GPUs.
func (t *Template) sparkRequests() map[string]any {
	role := t.anchor.Get(t.object.Content)
	factor, err := strconv.ParseFloat(stringAt(t.object.Content, "spec.memoryOverheadFactor"), 64)
	if language := stringAt(t.object.Content, "spec.type"); err != nil && (language == "Python" || language == "R") {
		factor = 0.4
	} else if err != nil {
		factor = 0.1
	}
	memory := cmp.Or(mebibytes(stringAt(role, "memory")), 1024)
	memory += cmp.Or(mebibytes(stringAt(role, "memoryOverhead")), max(int(factor*float64(memory)), 384))
	requests := map[string]any{"cpu": cmp.Or(stringAt(role, "coreRequest"), strconv.Itoa(t.count("cores"))), "memory": strconv.Itoa(memory) + "Mi"}
	if gpu := stringAt(role, "gpu.name"); gpu != "" {
		requests[gpu] = strconv.Itoa(t.count("gpu.quantity"))
	}
	return requests
}

// mebibytes reads a size as the JVM writes it, such as "512m" or "2g". It is 0 for anything else.
func mebibytes(size string) int {
	size = strings.TrimSuffix(strings.ToLower(size), "b")
	digits := strings.TrimRight(size, "kmgt")
	number, _ := strconv.Atoi(digits)
	return number * map[string]int{"k": 1, "": 1 << 10, "m": 1 << 10, "g": 1 << 20, "t": 1 << 30}[size[len(digits):]] >> 10
}

// machineRequests are what KubeVirt asks for a machine that requests nothing: the guest's memory, and a tenth
// of a CPU for each virtual one, or a whole one if they are dedicated.
func machineRequests(machine map[string]any) map[string]any {
	millis := 100
	if lookup(machine, "domain.cpu.dedicatedCpuPlacement") == true {
		millis = 1000
	}
	for _, factor := range []string{"sockets", "cores", "threads"} {
		count, _ := intAt(machine, "domain.cpu."+factor)
		millis *= max(count, 1)
	}
	requests := map[string]any{"cpu": strconv.Itoa(millis) + "m"}
	if guest := lookup(machine, "domain.memory.guest"); guest != nil {
		requests["memory"] = guest
	}
	return requests
}

// machineClaims are a machine's disks that lie on claims, as a pod's volumes.
func machineClaims(machine map[string]any) []any {
	disks, _ := machine["volumes"].([]any)
	var volumes []any
	for _, disk := range disks {
		if claim := cmp.Or(stringAt(disk, "persistentVolumeClaim.claimName"), stringAt(disk, "dataVolume.name")); claim != "" {
			volumes = append(volumes, map[string]any{"name": stringAt(disk, "name"), "persistentVolumeClaim": map[string]any{"claimName": claim}})
		}
	}
	return volumes
}
