// Package rename gives a push-mode member of Karmada a new name without touching what runs on it.
//
// Karmada deletes from a member whatever a name stops holding, so the old name is first fenced: its
// credentials are pointed at a Secret that does not exist, and it can neither write nor delete. A second
// Cluster with the new name then adopts everything, while scheduling is suspended so that nothing moves.
// Two rules hold throughout: an unfenced Cluster is never deleted, and a Cluster is never unfenced once
// another has taken over its workloads.
//
// Each step brings the live state to its goal and can be repeated. The journal only says which step is
// next; what must be known about a binding is written on that binding, in the write that suspends it.
// Suspension covers every binding, so a control plane has one rename at a time.
package rename
