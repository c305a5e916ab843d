// Package state holds a cluster's nodes and pods in the form that the scheduler's plugins ask for.
// It does no I/O.
//
// Watches write to a Cache, one change at a time. A question takes a Snapshot, which costs the same
// at any size: the two share everything until one of them writes, and then it copies only what it
// touches. So a question holds no lock, sees no later change, and may move pods in a Fork of its own.
//
// Nothing that a Snapshot hands out may be modified.
package state
