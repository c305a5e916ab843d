package k8s

// manager keeps an entry of managedFields, in its usual form, only if it owns a scheduling field.
func manager(t *trimmer) bool {
	owns := false
	t.members(func(name []byte) shape {
		switch string(name) {
		case `"manager"`, `"operation"`:
			return keep
		case `"fieldsV1"`:
			return func(t *trimmer) bool {
				owns = ownedFields(t)
				return owns
			}
		}
		return drop
	})
	return owns
}

// ownedFields keeps the branches of a field set that lead to a scheduling field.
func ownedFields(t *trimmer) bool {
	return t.members(func(name []byte) shape {
		switch string(name) {
		case `"f:tolerations"`, `"f:affinity"`, `"f:nodeSelector"`, `"f:topologySpreadConstraints"`,
			`"f:priorityClassName"`, `"f:schedulerName"`, `"f:runtimeClassName"`, `"f:nodeName"`,
			`"f:strategy"`, `"f:updateStrategy"`, `"f:taints"`, `"f:placement"`:
			return keep
		case `"f:metadata"`, `"f:status"`, `"f:containers"`, `"f:initContainers"`, `"f:volumes"`:
			return drop
		}
		return ownedFields
	})
}
