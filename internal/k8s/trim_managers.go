package k8s

// manager keeps of an entry in managedFields, in its usual form, who wrote which scheduling fields and how.
func manager(t *trimmer) bool {
	return t.members(func(name []byte) shape {
		switch string(name) {
		case `"manager"`, `"operation"`:
			return keep
		case `"fieldsV1"`:
			return ownedFields
		}
		return drop
	})
}

// ownedFields keeps the branches of a field set that lead to a scheduling field.
func ownedFields(t *trimmer) bool {
	return t.members(func(name []byte) shape {
		switch string(name) {
		case `"f:tolerations"`, `"f:affinity"`, `"f:nodeSelector"`, `"f:topologySpreadConstraints"`,
			`"f:priorityClassName"`, `"f:schedulerName"`, `"f:runtimeClassName"`, `"f:nodeName"`,
			`"f:strategy"`, `"f:updateStrategy"`, `"f:rolloutStrategy"`, `"f:taints"`, `"f:placement"`:
			return keep
		case `"f:metadata"`, `"f:status"`, `"f:containers"`, `"f:initContainers"`, `"f:volumes"`:
			return drop
		}
		return ownedFields
	})
}
