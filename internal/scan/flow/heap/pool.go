package heap

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/flow/solve"
)

// Pool is the allowance of a module. Its code draws on that, whoever calls it.
type Pool struct {
	heap   *Heap
	budget solve.Budget
	copies *Copies
	// implicit makes the calls that the runtime makes on the pool's objects.
	implicit *Activation
}

// Copies is how many more nodes may be walked to give calls their own activations. Pools may share one.
type Copies struct {
	left int
	// allowed has been added in the round allowedIn, and counts from the next.
	allowed, allowedIn int
	requests           *[]request
	round              int
}

// NewCopies returns an allowance of copies.
func NewCopies(nodes int) *Copies { return &Copies{left: nodes} }

// Allow adds to copies.
func (h *Heap) Allow(copies *Copies, nodes int) {
	copies.settle(h.Round())
	copies.allowed, copies.allowedIn = copies.allowed+nodes, h.Round()
}

func (c *Copies) settle(round int) {
	if c.allowedIn < round {
		c.left, c.allowed = c.left+c.allowed, 0
	}
}

// request is a wish to copy some code.
type request struct {
	size int
	pool *Pool
	then func(granted bool)
}

const (
	// maxCopyDepth bounds a chain of calls that each have their own activation.
	maxCopyDepth = 12
	// copyOverhead is what an activation costs besides its nodes.
	copyOverhead = 4
)

// NewRoot returns the activation of a module's top level, or of the host, with a pool of its own.
func (h *Heap) NewRoot(allowance solve.Allowance, copies *Copies) *Activation {
	pool := &Pool{heap: h, budget: h.NewBudget(allowance), copies: copies}
	pool.implicit = &Activation{Pool: pool}
	h.pools[pool.budget] = pool
	root := &Activation{Pool: pool, Thrown: h.NewCell(pool.budget)}
	h.MayGoUncaught(root.Thrown)
	return root
}

// Budget returns the pool's budget.
func (p *Pool) Budget() solve.Budget { return p.budget }

// IsImplicit reports whether a stands for the runtime, which calls toString, then and their like.
func (a *Activation) IsImplicit() bool { return a == a.Pool.implicit }

// Copy asks to walk size nodes once more, and calls then with the answer in the next round.
func (p *Pool) Copy(size int, then func(granted bool)) {
	c := p.copies
	if c.requests == nil || c.round != p.heap.Round() {
		requests := new([]request)
		c.requests, c.round = requests, p.heap.Round()
		p.heap.Soon(func() {
			c.settle(p.heap.Round())
			c.grant(*requests)
		})
	}
	*c.requests = append(*c.requests, request{size + copyOverhead, p, then})
}

// grant answers a round's requests, smallest first. Those of one size get one answer, so that their order cannot matter.
func (c *Copies) grant(requests []request) {
	slices.SortStableFunc(requests, func(a, b request) int { return a.size - b.size })
	for len(requests) > 0 {
		count := 1
		for count < len(requests) && requests[count].size == requests[0].size {
			count++
		}
		cost := count * requests[0].size
		granted := cost <= c.left
		if granted {
			c.left -= cost
		}
		for _, r := range requests[:count] {
			r.then(granted && !r.pool.heap.Spent(r.pool.budget))
		}
		requests = requests[count:]
	}
}

// callFunction gives the call its own activation of f if the pool allows, or else the shared one.
func (c *Call) callFunction(f *Function, this Cell) {
	h := c.Heap()
	if c.In.depth >= maxCopyDepth || c.In.isWithin(f.Code) {
		h.sharedActivation(f).enter(c, this)
		return
	}
	f.creator.Pool.Copy(f.Size, func(granted bool) {
		if !granted {
			h.sharedActivation(f).enter(c, this)
			return
		}
		a := h.activate(f, c)
		a.depth = c.In.depth + 1
		a.enter(c, this)
	})
}

// isWithin reports whether a is of code, or is a copy that code has led to.
func (a *Activation) isWithin(code *Code) bool {
	for ; a.Function != nil; a = a.Only.In {
		if a.Function.Code == code {
			return true
		} else if a.Only == nil {
			break
		}
	}
	return false
}
