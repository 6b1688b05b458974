package worker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

const (
	// maxMemory is for all the workers of a pool together, and so for the hungriest file.
	maxMemory = 1 << 30
	// baseMemory is for a worker and a small file. A worker that keeps more than idleMemory is replaced.
	baseMemory = 80 << 20
	idleMemory = 60 << 20
)

// Allowance is the memory that parsing a file may take. Files are parsed side by side
// while their allowances fit, and a file that passes its own is parsed again with Most.
type Allowance struct {
	// Tree is for the result, as Size counts it.
	Tree   int
	memory int
}

// ErrNeedsMore says that a file passed an allowance smaller than Most, which is no fault.
var ErrNeedsMore = errors.New("the file needs a larger allowance")

// Most is the allowance that only a file with a fault passes.
func Most() Allowance { return Allowance{Tree: 128 << 20, memory: maxMemory} }

// Likely is enough for all but the densest text of a size.
func Likely(size int) Allowance {
	if memory := baseMemory + 160*size; memory < maxMemory {
		return Allowance{Tree: 64<<10 + 16*size, memory: memory}
	}
	return Most()
}

// Size is the memory that a tree takes, with about 8 bytes a node for its scopes.
func Size(tree *syntax.Tree) int {
	return len(tree.Code) + len(tree.SourceMap) + (syntax.NodeSize+8)*len(tree.Nodes)
}

// cpuBudget is counted in CPU time, so that a busy machine changes no verdict.
func cpuBudget(size int) time.Duration {
	return 2*time.Second + time.Duration(size)*2*time.Second/1_000_000
}

// turns shares out cores and memory. It serves the highest rank first, and equal ranks in order.
type turns struct {
	mu            sync.Mutex
	cores, memory int // what is free
	waiting       []*waiter
}

type waiter struct {
	rank, memory int
	ready        chan struct{}
}

func (t *turns) take(ctx context.Context, rank, memory int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	self := &waiter{rank, memory, make(chan struct{})}
	t.mu.Lock()
	at := len(t.waiting)
	for at > 0 && t.waiting[at-1].rank < rank {
		at--
	}
	t.waiting = slices.Insert(t.waiting, at, self)
	t.serve()
	t.mu.Unlock()
	select {
	case <-self.ready:
		return nil
	case <-ctx.Done():
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if at := slices.Index(t.waiting, self); at >= 0 {
		t.waiting = slices.Delete(t.waiting, at, at+1)
	} else {
		t.cores, t.memory = t.cores+1, t.memory+memory
	}
	t.serve()
	return ctx.Err()
}

func (t *turns) give(memory int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cores, t.memory = t.cores+1, t.memory+memory
	t.serve()
}

func (t *turns) serve() {
	for len(t.waiting) > 0 && t.cores > 0 && t.memory >= t.waiting[0].memory {
		t.cores, t.memory = t.cores-1, t.memory-t.waiting[0].memory
		close(t.waiting[0].ready)
		t.waiting = t.waiting[1:]
	}
}

func (t *turns) freeMemory() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.memory
}
