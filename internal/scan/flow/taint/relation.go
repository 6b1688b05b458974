package taint

import "iter"

// Relation keeps a list of numbers for each number, in two slices. A map of slices would take several times the memory.
type Relation struct {
	first []uint32
	links []link
}

type link struct{ item, next uint32 }

// NewRelation returns an empty relation for the keys below a number.
func NewRelation(keys int) Relation { return Relation{make([]uint32, keys), make([]link, 1)} }

// Add puts an item in a key's list.
func (r *Relation) Add(key, item int) {
	r.links = append(r.links, link{uint32(item), r.first[key]})
	r.first[key] = uint32(len(r.links) - 1)
}

// Of yields a key's list, from the last item to the first.
func (r *Relation) Of(key int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for next := r.first[key]; next != 0 && yield(int(r.links[next].item)); {
			next = r.links[next].next
		}
	}
}
