// Package simulate plays the scheduler and the controllers on a snapshot: where a workload's pods
// land, whether its rollout ends, and which pods a change evicts. It does no I/O.
//
// Each controller is one file behind the Controller interface, and is chosen once for a Workload.
// A function that takes a context stops when it ends, and has no other error.
package simulate
