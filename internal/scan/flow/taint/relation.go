package taint

import "iter"

// relation keeps a list of numbers for each number, in two slices.
type relation struct {
	first []uint32
	links []link
}

type link struct{ item, next uint32 }

func newRelation(keys int) relation { return relation{make([]uint32, keys), make([]link, 1)} }

func (r *relation) add(key, item int) {
	r.links = append(r.links, link{uint32(item), r.first[key]})
	r.first[key] = uint32(len(r.links) - 1)
}

func (r *relation) of(key int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for next := r.first[key]; next != 0 && yield(int(r.links[next].item)); {
			next = r.links[next].next
		}
	}
}
