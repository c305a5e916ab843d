package state

import (
	"cmp"
	"hash/maphash"
	"iter"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/utils/third_party/forked/golang/btree"

	"berth/internal/kinds"
)

// A classIndex finds classes by the hash of a key. Whoever looks one up checks that it matches.
type classIndex struct{ tree *btree.BTree[indexEntry] }

type indexEntry struct {
	key   uint64
	class *PodClass
}

var (
	indexSeed = maphash.MakeSeed()
	// Every class sorts between these.
	firstClass, lastClass = &PodClass{}, &PodClass{id: math.MaxUint64}
)

// indexKey takes the zero label or owner for a whole namespace, and no namespace for all of them.
func indexKey[K label | kinds.Owner](namespace string, key K) uint64 {
	return maphash.Comparable(indexSeed, struct {
		namespace string
		key       K
	}{namespace, key})
}

func newClassIndex() classIndex {
	return classIndex{btree.New(treeDegree, func(a, b indexEntry) bool { return a.key < b.key || a.key == b.key && a.class.id < b.class.id })}
}

func (x classIndex) clone() classIndex { return classIndex{x.tree.Clone()} }

func (x classIndex) add(key uint64, class *PodClass) { x.tree.ReplaceOrInsert(indexEntry{key, class}) }

func (x classIndex) remove(key uint64, class *PodClass) { x.tree.Delete(indexEntry{key, class}) }

// appendTo stops once the list has reached the limit.
func (x classIndex) appendTo(classes []*PodClass, key uint64, limit int) []*PodClass {
	if x.tree.Len() == 0 {
		return classes
	}
	x.tree.AscendRange(indexEntry{key, firstClass}, indexEntry{key, lastClass}, func(entry indexEntry) bool {
		classes = append(classes, entry.class)
		return len(classes) < limit
	})
	return classes
}

// eachKey visits every place where a class is indexed.
func (s *Snapshot) eachKey(class *PodClass, visit func(classIndex, uint64, *PodClass)) {
	visit(s.byLabel, indexKey(class.Namespace, label{}), class)
	for _, l := range class.Labels {
		visit(s.byLabel, indexKey(class.Namespace, l.Value()), class)
	}
	for _, owner := range class.owners() {
		visit(s.byOwner, indexKey(class.Namespace, owner), class)
	}
	visitTerm := func(index classIndex, term AffinityTerm) {
		namespace := class.Namespace
		if term.crossesNamespaces() {
			namespace = ""
		}
		for _, l := range term.indexLabels {
			visit(index, indexKey(namespace, l), class)
		}
	}
	for _, term := range class.AntiAffinity {
		visitTerm(s.byAntiAffinity, term)
	}
	for _, term := range class.Affinity {
		visitTerm(s.byScoredTerm, term)
	}
	for _, term := range class.Preferred {
		visitTerm(s.byScoredTerm, term.AffinityTerm)
	}
}

// OwnedBy yields the classes of a workload's pods, whether it owns them itself or through another object.
func (s *Snapshot) OwnedBy(namespace string, owner kinds.Owner) iter.Seq[*Members] {
	return s.membersWhere(s.byOwner.appendTo(nil, indexKey(namespace, owner), math.MaxInt), func(class *PodClass) bool {
		return class.Namespace == namespace && slices.Contains(class.owners(), owner)
	})
}

// Matching yields the classes of a namespace that a selector matches.
func (s *Snapshot) Matching(namespace string, selector labels.Selector) iter.Seq[*Members] {
	return s.membersWhere(s.candidates(namespace, selector), func(class *PodClass) bool {
		return class.Namespace == namespace && selector.Matches(&class.Labels) // a slice would be copied to the heap
	})
}

// InNamespace yields the classes of a namespace.
func (s *Snapshot) InNamespace(namespace string) iter.Seq[*Members] {
	return s.Matching(namespace, labels.Everything())
}

func (s *Snapshot) membersWhere(classes []*PodClass, holds func(*PodClass) bool) iter.Seq[*Members] {
	return func(yield func(*Members) bool) {
		for _, class := range classes {
			if holds(class) && !yield(s.membersOf(class)) {
				return
			}
		}
	}
}

// candidates is one of the shortest index entries that a selector names, or the whole namespace if it names none.
func (s *Snapshot) candidates(namespace string, selector labels.Selector) []*PodClass {
	if _, selects := selector.Requirements(); !selects {
		return nil
	}
	// The limit grows, so that a label which most pods have costs no more than the rarest one.
	required := requiredLabels(selector)
	var listed []*PodClass
	for limit := 8; ; limit *= 8 {
		for _, either := range required {
			listed = listed[:0]
			for _, l := range either {
				listed = s.byLabel.appendTo(listed, indexKey(namespace, l), limit)
			}
			if len(listed) < limit {
				return listed
			}
		}
	}
}

// requiredLabels gives, for each requirement that names values, the labels of which a match must
// have one. Where there is no such requirement it gives the zero label, which stands for any pod.
func requiredLabels(selector labels.Selector) [][]label {
	var all [][]label
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if op := r.Operator(); op != selection.In && op != selection.Equals && op != selection.DoubleEquals {
			continue
		}
		var either []label
		values := r.ValuesUnsorted()
		slices.Sort(values)
		for _, value := range slices.Compact(values) {
			either = append(either, label{r.Key(), value})
		}
		all = append(all, either)
	}
	if all == nil {
		return [][]label{{{}}}
	}
	return all
}

// An AntiAffinityTerm is a required term of existing pods.
type AntiAffinityTerm struct {
	Term    AffinityTerm
	Members *Members
}

// AntiAffinityAgainst lists, once each, the terms that may match a pod: those that name one of its labels, or none.
func (s *Snapshot) AntiAffinityAgainst(p *Pod) []AntiAffinityTerm {
	var found []AntiAffinityTerm
	for members := range s.WithAntiAffinityFor(p) {
		for _, term := range members.Class.AntiAffinity {
			if (term.crossesNamespaces() || members.Class.Namespace == p.Namespace) && slices.ContainsFunc(term.indexLabels, p.Labels.includes) {
				found = append(found, AntiAffinityTerm{term, members})
			}
		}
	}
	return found
}

// WithAntiAffinityFor yields the classes whose required anti-affinity may match a pod.
func (s *Snapshot) WithAntiAffinityFor(p *Pod) iter.Seq[*Members] {
	return s.withTermsFor(s.byAntiAffinity, p)
}

// WithScoredTermsFor yields the classes whose required affinity or preferred terms may match a pod.
func (s *Snapshot) WithScoredTermsFor(p *Pod) iter.Seq[*Members] {
	return s.withTermsFor(s.byScoredTerm, p)
}

// withTermsFor yields, once each, the classes that an index of terms has under one of a pod's labels, or under none.
func (s *Snapshot) withTermsFor(index classIndex, p *Pod) iter.Seq[*Members] {
	var classes []*PodClass
	for _, namespace := range []string{p.Namespace, ""} {
		classes = index.appendTo(classes, indexKey(namespace, label{}), math.MaxInt)
		for _, l := range p.Labels {
			classes = index.appendTo(classes, indexKey(namespace, l.Value()), math.MaxInt)
		}
	}
	slices.SortFunc(classes, func(a, b *PodClass) int { return cmp.Compare(a.id, b.id) })
	return s.membersWhere(slices.Compact(classes), func(*PodClass) bool { return true })
}
