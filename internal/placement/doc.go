// Package placement answers where pods can land, as kube-scheduler's filters would, and what a
// controller does to get them there. It does no I/O.
//
// A Model holds a cluster's nodes and pods and is kept current one change at a time. Each question
// is answered from its indexes and leaves it as it was: Preview for a changed workload, NodeImpact
// for a changed node, and a Plan for many workloads in turn.
//
// Each scheduler filter has a file, filter_*.go. It prepares once for a pod, judges a node in
// constant time, and follows pods that a simulation adds or takes away.
package placement
