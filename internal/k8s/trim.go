package k8s

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// trim cuts an object down to what a cache keeps. It goes by shape and knows no kinds.
func trim(content map[string]any) {
	for name, value := range content {
		switch name {
		case "metadata":
			trimMetadata(members(value))
		case "status":
		default:
			trimBody(value)
		}
	}
}

func trimMetadata(metadata map[string]any) {
	if annotations := members(metadata["annotations"]); annotations != nil {
		if delete(annotations, corev1.LastAppliedConfigAnnotation); len(annotations) == 0 {
			delete(metadata, "annotations")
		}
	}
	TrimManagedFields(metadata["managedFields"])
}

// TrimManagedFields cuts an object's managedFields down to who has set which scheduling field.
func TrimManagedFields(entries any) {
	managers, _ := entries.([]any)
	for _, manager := range managers {
		keepOnly(members(manager), "manager", "operation", "fieldsV1")
		if !trimOwnedFields(members(members(manager)["fieldsV1"])) {
			delete(members(manager), "fieldsV1")
		}
	}
}

// trimOwnedFields keeps the branches of a field set that lead to a scheduling field, and reports whether there are any.
func trimOwnedFields(fields map[string]any) bool {
	maps.DeleteFunc(fields, func(name string, below any) bool {
		switch name {
		case "f:tolerations", "f:affinity", "f:nodeSelector", "f:topologySpreadConstraints",
			"f:priorityClassName", "f:schedulerName", "f:runtimeClassName", "f:nodeName",
			"f:strategy", "f:updateStrategy", "f:rolloutStrategy", "f:taints", "f:placement":
			return false
		case "f:metadata", "f:status", "f:containers", "f:initContainers", "f:volumes":
			return true
		}
		return !trimOwnedFields(members(below))
	})
	return len(fields) > 0
}

// trimBody keeps everything but the bulk of containers and volumes, however deep they lie.
func trimBody(value any) {
	elements, _ := value.([]any)
	for _, element := range elements {
		trimBody(element)
	}
	object := members(value)
	for name, member := range object {
		list, isList := member.([]any)
		switch name {
		case "containers", "initContainers":
			for _, container := range list {
				keepOnly(members(container), "name", "resources", "ports", "restartPolicy")
			}
		case "volumes":
			if isList {
				object[name] = slices.DeleteFunc(list, func(volume any) bool { return !bearsOnPlacement(members(volume)) })
			}
		default:
			trimBody(member)
		}
	}
}

func bearsOnPlacement(volume map[string]any) bool {
	return slices.ContainsFunc([]string{
		"persistentVolumeClaim", "ephemeral", "dataVolume",
		"awsElasticBlockStore", "azureDisk", "cinder", "gcePersistentDisk", "iscsi", "portworxVolume", "rbd",
	}, func(source string) bool {
		_, has := volume[source]
		return has
	})
}

// members is nil for a value that is no JSON object.
func members(value any) map[string]any {
	object, _ := value.(map[string]any)
	return object
}

func keepOnly(object map[string]any, names ...string) {
	maps.DeleteFunc(object, func(name string, _ any) bool { return !slices.Contains(names, name) })
}
