package heap

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/flow/solve"
)

// Pool is the allowance of a module. Its code draws on that, whoever calls it.
type Pool struct {
	heap   *Heap
	budget solve.Budget
	// implicit makes the calls that the runtime makes on the pool's objects.
	implicit *Activation
	// copies is how many more nodes may be walked to give calls their own activations.
	copies int
	// requests are those of the round.
	requests *[]request
	round    int
}

// request is a wish to copy some code.
type request struct {
	size int
	then func(granted bool)
}

const (
	// maxCopyDepth bounds a chain of calls that each have their own activation.
	maxCopyDepth = 12
	// copyOverhead is what an activation costs besides its nodes.
	copyOverhead = 4
)

// NewRoot returns the activation of a module's top level, or of the host, with a pool of its own.
func (h *Heap) NewRoot(allowance solve.Allowance, copies int) *Activation {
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
	if p.requests == nil || p.round != p.heap.Round() {
		requests := new([]request)
		p.requests, p.round = requests, p.heap.Round()
		p.heap.Soon(func() { p.grant(*requests) })
	}
	*p.requests = append(*p.requests, request{size + copyOverhead, then})
}

// grant answers a round's requests, smallest first. Those of one size get one answer, so that their order cannot matter.
func (p *Pool) grant(requests []request) {
	slices.SortStableFunc(requests, func(a, b request) int { return a.size - b.size })
	for len(requests) > 0 {
		count := 1
		for count < len(requests) && requests[count].size == requests[0].size {
			count++
		}
		cost := count * requests[0].size
		granted := cost <= p.copies && !p.heap.Spent(p.budget)
		if granted {
			p.copies -= cost
		}
		for _, r := range requests[:count] {
			r.then(granted)
		}
		requests = requests[count:]
	}
}

// callFunction gives the call its own activation of f if the function's module or the caller's can pay, or else the shared one.
func (c *Call) callFunction(f *Function, this Cell) {
	h, callee := c.Heap(), f.creator.Pool
	enter := func(granted bool) {
		if !granted {
			h.sharedActivation(f).enter(c, this)
			return
		}
		a := h.activate(f, c)
		a.depth = c.In.depth + 1
		a.enter(c, this)
	}
	if c.In.depth >= maxCopyDepth || c.In.isWithin(f.Code) {
		enter(false)
		return
	}
	callee.Copy(f.Size, func(granted bool) {
		if granted || c.In.Pool == callee || h.Spent(callee.budget) {
			enter(granted)
		} else {
			c.In.Pool.Copy(f.Size, enter)
		}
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
