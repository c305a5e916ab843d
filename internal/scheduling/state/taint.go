package state

import (
	"slices"
	"strings"
)

// systemTaints begin the keys of taints that keep pods off a control plane, or off a node that is
// cordoned, sick, starting or about to go. Tolerating one is never offered as a fix.
var systemTaints = []string{
	"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/controlplane",
	"node-role.kubernetes.io/master", "node-role.kubernetes.io/etcd", "CriticalAddonsOnly",
	"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "node.cluster.x-k8s.io/", "readiness.k8s.io/",
	"karpenter.sh/", "ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler",
	"startup-taint.cluster-autoscaler.kubernetes.io/", "status-taint.cluster-autoscaler.kubernetes.io/",
	"aws-node-termination-handler/", "cloud.google.com/impending-node-termination",
}

// IsSystemTaint reports whether a taint key is one that few pods should tolerate.
func IsSystemTaint(key string) bool {
	return strings.HasSuffix(key, "/agent-not-ready") ||
		slices.ContainsFunc(systemTaints, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}
