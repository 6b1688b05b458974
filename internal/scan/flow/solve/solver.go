package solve

import (
	"container/heap"
	"math/rand/v2"
	"unsafe"
)

// Options configures a Solver.
type Options struct {
	Limits [MaxKind + 1]Limit
	// Ordinary is the number of values that a cell may hold before it draws on its budget's surplus.
	Ordinary int
	// Top is a kind that stands for those in Absorbed. Once its budget is narrow, a cell that holds it takes no more of them.
	// Once that is spent, the same goes for AbsorbedLast.
	Top                    Kind
	Absorbed, AbsorbedLast Kinds
	// KeptLabels mark the edges that the client wants to see even if no value will ever pass.
	KeptLabels Kinds
	// Shuffle, for tests, does each round's work in a random order.
	Shuffle *rand.Rand
}

// Graph is the cells and the edges between them. Its exported methods only read.
type Graph struct {
	cells  arena[cell]
	edges  arena[edge]
	values store
}

// Solver holds cells and their constraints.
type Solver struct {
	Options
	overflow func(Cell, Value)

	Graph
	watches arena[watch]

	accounts []account
	charged  []Budget

	round   int
	changed []Cell
	tasks   []func()
	resting map[Rank][]func()
	ranks   rankHeap
	// reserved is the memory that the client has reported.
	reserved int
}

// New returns a solver that calls overflow with each value that a full cell turns away, perhaps more than once.
func New(options Options, overflow func(Cell, Value)) *Solver {
	s := &Solver{Options: options, overflow: overflow, resting: map[Rank][]func(){}}
	s.cells.add(cell{constant: true})
	s.edges.add(edge{})
	s.watches.add(watch{})
	s.NewBudget(Allowance{})
	return s
}

// Round counts the rounds so far.
func (s *Solver) Round() int { return s.round }

// Soon runs task in the next round.
func (s *Solver) Soon(task func()) { s.tasks = append(s.tasks, task) }

// Rank orders the tasks that wait for values to stop moving.
type Rank uint64

// AtRest runs task once nothing else is left to do, other than tasks of its rank or a later one.
// All the tasks of one rank run in one round.
func (s *Solver) AtRest(rank Rank, task func()) {
	if s.resting[rank] == nil {
		heap.Push(&s.ranks, rank)
	}
	s.resting[rank] = append(s.resting[rank], task)
}

// Reserve counts memory that the client has taken towards Size.
func (s *Solver) Reserve(bytes int) { s.reserved += bytes }

// Size is the memory in use, in bytes.
func (s *Solver) Size() int {
	return s.reserved + s.values.size*int(unsafe.Sizeof(Value(0))) + int(s.cells.count)*int(unsafe.Sizeof(cell{})) +
		int(s.edges.count)*int(unsafe.Sizeof(edge{})) + int(s.watches.count)*(int(unsafe.Sizeof(watch{}))+watcherSize)
}

// watcherSize is what a typical watcher holds on to.
const watcherSize = 48

// delivery is the values that a cell gained in a round, and the edges and watchers that it had by then.
type delivery struct {
	cell            Cell
	from            uint16
	edges, watchers uint32
}

// Solve runs until nothing changes, or check fails. That is told the Size every so often.
func (s *Solver) Solve(check func(size int) error) error {
	var deliveries []delivery
	var tasks []func()
	work := 0
	stopped := func() error {
		work++
		if work%256 != 1 {
			return nil
		}
		return check(s.Size())
	}
	for {
		s.round++
		deliveries = s.show(deliveries[:0])
		tasks, s.tasks = s.tasks, tasks[:0]
		if len(deliveries)+len(tasks) == 0 {
			if len(s.ranks) == 0 {
				return nil
			}
			rank := heap.Pop(&s.ranks).(Rank)
			tasks = append(tasks, s.resting[rank]...)
			delete(s.resting, rank)
		}
		shuffle(s.Shuffle, tasks)
		shuffle(s.Shuffle, deliveries)
		for i, task := range tasks {
			if err := stopped(); err != nil {
				return err
			}
			tasks[i] = nil
			task()
		}
		for _, d := range deliveries {
			if err := stopped(); err != nil {
				return err
			}
			s.deliver(d)
		}
	}
}

// Seal ends the solving. It frees the watchers, with all that only they refer to.
func (s *Solver) Seal() { *s = Solver{Graph: s.Graph} }

// show ends a round: what was added in it becomes visible.
func (s *Solver) show(deliveries []delivery) []delivery {
	for _, id := range s.changed {
		c := s.cells.at(uint32(id))
		s.chargeValues(c)
		if c.edges != 0 || c.watchers != 0 {
			deliveries = append(deliveries, delivery{id, c.shown, c.edges, c.watchers})
		}
		c.shown, c.changed = c.count, false
		if c.kinds&(1<<s.Top) != 0 && s.accounts[c.budget].narrow {
			c.full |= s.Absorbed
			if s.accounts[c.budget].spent {
				c.full |= s.AbsorbedLast
			}
		}
	}
	s.changed = s.changed[:0]
	s.settleAccounts()
	return deliveries
}

func (s *Solver) deliver(d delivery) {
	values := s.Values(d.cell)[d.from:]
	var kinds Kinds
	for _, v := range values {
		kinds |= 1 << v.Kind()
	}
	for next := d.edges; next != 0; {
		e := s.edges.at(next)
		for i := 0; e.kinds&kinds != 0 && i < len(values); i++ {
			if values[i].In(e.kinds) {
				s.Add(e.to, values[i])
			}
		}
		next = e.next
	}
	for next := d.watchers; next != 0; {
		w := s.watches.at(next)
		for i := 0; w.kinds&kinds != 0 && i < len(values); i++ {
			if values[i].In(w.kinds) {
				w.watcher.Arrive(values[i])
			}
		}
		next = w.next
	}
}

func shuffle[T any](random *rand.Rand, items []T) {
	if random != nil {
		random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	}
}

type rankHeap []Rank

func (h rankHeap) Len() int           { return len(h) }
func (h rankHeap) Less(i, j int) bool { return h[i] < h[j] }
func (h rankHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *rankHeap) Push(rank any)     { *h = append(*h, rank.(Rank)) }
func (h *rankHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
