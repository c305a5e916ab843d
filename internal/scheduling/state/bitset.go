package state

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
)

// A Bitset is a set of small numbers. A set of nodes holds their slots.
type Bitset []uint64

const wordSize = 64

func words(size int) int { return (size + wordSize - 1) / wordSize }

// NewBitset makes an empty set for the numbers below size.
func NewBitset(size int) Bitset { return make(Bitset, words(size)) }

// Set adds a number.
func (b Bitset) Set(i int) { b[uint(i)/wordSize] |= 1 << (uint(i) % wordSize) }

// Clear removes a number.
func (b Bitset) Clear(i int) { b[uint(i)/wordSize] &^= 1 << (uint(i) % wordSize) }

// SetTo adds or removes a number.
func (b Bitset) SetTo(i int, member bool) {
	if b.Clear(i); member {
		b.Set(i)
	}
}

// Test reports whether a number is in the set.
func (b Bitset) Test(i int) bool { return b[uint(i)/wordSize]&(1<<(uint(i)%wordSize)) != 0 }

// Has reports whether a node is in a set of nodes.
func (b Bitset) Has(n *NodeInfo) bool { return b.Test(n.Slot) }

// Next gives the lowest member that is not below i, or -1.
func (b Bitset) Next(i int) int {
	for ; i/wordSize < len(b); i = (i/wordSize + 1) * wordSize {
		if rest := b[i/wordSize] >> (i % wordSize); rest != 0 {
			return i + bits.TrailingZeros64(rest)
		}
	}
	return -1
}

// All yields the members in order.
func (b Bitset) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for at, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(at*wordSize + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Or adds the members of another set.
func (b Bitset) Or(other Bitset) {
	for i := range b {
		b[i] |= other[i]
	}
}

// And keeps only the members of another set.
func (b Bitset) And(other Bitset) {
	for i := range b {
		b[i] &= other[i]
	}
}

// AndNot removes the members of another set.
func (b Bitset) AndNot(other Bitset) {
	for i := range b {
		b[i] &^= other[i]
	}
}

// Without gives a new set of the members that another lacks.
func (b Bitset) Without(other Bitset) Bitset {
	rest := slices.Clone(b)
	rest.AndNot(other)
	return rest
}

// Count is the number of members.
func (b Bitset) Count() (count int) {
	for _, word := range b {
		count += bits.OnesCount64(word)
	}
	return count
}

// Empty reports whether there are no members.
func (b Bitset) Empty() bool { return b.Next(0) < 0 }

// Intersects reports whether two sets have a member in common.
func (b Bitset) Intersects(other Bitset) bool {
	for i := range b {
		if b[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

// Key is equal for equal sets of one size.
func (b Bitset) Key() string {
	key := make([]byte, 0, 8*len(b))
	for _, word := range b {
		key = binary.LittleEndian.AppendUint64(key, word)
	}
	return string(key)
}
