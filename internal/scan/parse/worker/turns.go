package worker

import (
	"context"
	"slices"
	"sync"
)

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
