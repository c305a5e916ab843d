// Package inventory answers questions about many objects at once: lists of workloads, nodes and
// namespaces, suggestions, and signals of change. It keeps indexes that watches feed, one set for each
// cluster. Those are shared between callers, so every answer is first held against the caller's rights.
package inventory
