package state

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// Members is the pods of one class. A selector is matched once for them all.
type Members struct {
	Class *PodClass
	Pods  []*Pod

	id         uint64
	generation generation
}

// A claimUse is a bound pod that mounts a claim.
type claimUse struct {
	claim string
	pod   *Pod
}

func (a claimUse) less(b claimUse) bool {
	if order := cmp.Or(strings.Compare(a.pod.Namespace, b.pod.Namespace), strings.Compare(a.claim, b.claim)); order != 0 {
		return order < 0
	}
	return a.pod.Name < b.pod.Name
}

func podLess(a, b *Pod) bool {
	if a.Namespace != b.Namespace {
		return a.Namespace < b.Namespace
	}
	return a.Name < b.Name
}

func podKey(namespace, name string) *Pod {
	return &Pod{PodClass: &PodClass{Namespace: namespace}, Name: name}
}

// Pod is nil if there is no such unfinished pod.
func (s *Snapshot) Pod(namespace, name string) *Pod {
	p, _ := s.pods.Get(podKey(namespace, name))
	return p
}

// Pods yields every pod, by namespace and name.
func (s *Snapshot) Pods() iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) { s.pods.Ascend(yield) }
}

// Unsettled yields the pods that are pending or terminating.
func (s *Snapshot) Unsettled() iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) { s.unsettled.Ascend(yield) }
}

// HasUnsettled reports whether there is any such pod.
func (s *Snapshot) HasUnsettled() bool { return s.unsettled.Len() > 0 }

// Classes yields the members of every class.
func (s *Snapshot) Classes() iter.Seq[*Members] {
	return func(yield func(*Members) bool) { s.members.Ascend(yield) }
}

// namespaces yields each namespace that has pods.
func (s *Snapshot) namespaces(yield func(string) bool) {
	for from := podKey("", ""); ; {
		var first *Pod
		s.pods.AscendGreaterOrEqual(from, func(p *Pod) bool { first = p; return false })
		if first == nil || !yield(first.Namespace) {
			return
		}
		from.Namespace = first.Namespace + "\x00"
	}
}

// ClaimUsers lists the bound pods that mount a claim.
func (s *Snapshot) ClaimUsers(namespace, claim string) (users []*Pod) {
	first := podKey(namespace, "")
	s.claims.AscendRange(claimUse{claim, first}, claimUse{claim + "\x00", first}, func(use claimUse) bool {
		users = append(users, use.pod)
		return true
	})
	return users
}

// SetPod adds or replaces a pod. One that has finished holds no room, and is removed.
func (s *Snapshot) SetPod(p *Pod) {
	if p.finished {
		s.RemovePod(p.Namespace, p.Name)
		return
	}
	if old, found := s.pods.ReplaceOrInsert(p); found {
		s.unindex(old)
	}
	s.index(p)
}

// RemovePod forgets a pod.
func (s *Snapshot) RemovePod(namespace, name string) {
	if old, found := s.pods.Delete(podKey(namespace, name)); found {
		s.unindex(old)
	}
}

func (s *Snapshot) index(p *Pod) {
	if p.Node == "" || p.Terminating {
		s.unsettled.ReplaceOrInsert(p)
	}
	members := s.writableMembers(p.PodClass)
	if members.Pods = append(members.Pods, p); len(members.Pods) == 1 {
		s.eachKey(p.PodClass, classIndex.add)
	}
	switch {
	case p.Node != "":
		s.writableNode(p.Node).add(p)
		tally(s.infos.priorities, p.Priority(), 1)
		for _, claim := range p.Claims {
			s.claims.ReplaceOrInsert(claimUse{claim, p})
		}
	case p.NominatedNode != "":
		n := s.writableNode(p.NominatedNode)
		n.NominatedPods = append(n.NominatedPods, p)
	}
}

func (s *Snapshot) unindex(p *Pod) {
	if p.Node == "" || p.Terminating {
		s.unsettled.Delete(p)
	}
	members := s.writableMembers(p.PodClass)
	if members.Pods = without(members.Pods, p); len(members.Pods) == 0 {
		s.members.Delete(members)
		s.eachKey(p.PodClass, classIndex.remove)
	}
	switch {
	case p.Node != "":
		n := s.writableNode(p.Node)
		n.remove(p)
		s.dropIfEmpty(n)
		tally(s.infos.priorities, p.Priority(), -1)
		for _, claim := range p.Claims {
			s.claims.Delete(claimUse{claim, p})
		}
	case p.NominatedNode != "":
		n := s.writableNode(p.NominatedNode)
		n.NominatedPods = without(n.NominatedPods, p)
		s.dropIfEmpty(n)
	}
}

// HasClass reports whether any pod is of a class.
func (s *Snapshot) HasClass(class *PodClass) bool { return s.membersOf(class) != nil }

func (s *Snapshot) membersOf(class *PodClass) *Members {
	members, _ := s.members.Get(&Members{id: class.id})
	return members
}

func (s *Snapshot) writableMembers(class *PodClass) *Members {
	shared := s.membersOf(class)
	if shared != nil && shared.generation == s.generation {
		return shared
	}
	own := &Members{Class: class, id: class.id, generation: s.generation}
	if shared != nil {
		own.Pods = slices.Clone(shared.Pods)
	}
	s.members.ReplaceOrInsert(own)
	return own
}
