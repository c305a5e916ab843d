// Package plugins judges nodes for a pod as kube-scheduler's plugins would. It does no I/O.
//
// Each plugin has a file under its upstream name, and a line in the registry. A filter prepares once
// for a pod, judges a node in constant time, and follows the pods that a simulation adds or removes.
// A Framework runs them all for one pod. The frameworks of one simulation share a Handle, which holds
// its moves and never changes the snapshot.
package plugins
