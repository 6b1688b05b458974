package solve

const pageSize = 1024

// arena numbers its items, and never moves them. Numbers in place of pointers halve the graph, and spare the collector.
type arena[T any] struct {
	pages []*[pageSize]T
	count uint32
}

func (a *arena[T]) add(item T) uint32 {
	if a.count%pageSize == 0 {
		a.pages = append(a.pages, new([pageSize]T))
	}
	*a.at(a.count) = item
	a.count++
	return a.count - 1
}

func (a *arena[T]) at(index uint32) *T { return &a.pages[index/pageSize][index%pageSize] }

// The pages of a store start small, and double up to 1<<storeShift values, which no cell outgrows.
const storeShift = 16

// store hands out runs of values, and never moves them.
type store struct {
	pages [][]Value
	// used counts those of the last page, and size those of all.
	used, size int
}

func (s *store) reserve(count int) (at uint32) {
	if len(s.pages) == 0 || s.used+count > len(s.pages[len(s.pages)-1]) {
		page := make([]Value, min(max(s.size, pageSize, count), 1<<storeShift))
		s.pages, s.used, s.size = append(s.pages, page), 0, s.size+len(page)
	}
	s.used += count
	return uint32((len(s.pages)-1)<<storeShift + s.used - count)
}

func (s *store) from(at uint32) []Value { return s.pages[at>>storeShift][at%(1<<storeShift):] }
