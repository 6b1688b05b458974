// Package room shares memory between the scans that one process runs at once.
//
// Small scans fit side by side in a common room. A scan that finds no space there moves to the
// large room, which holds one scan at a time, of any size that the limits for a plugin allow.
// The scan in the large room waits for no other, so every scan ends.
package room

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	commonBytes = 96 << 20
	// idleHeap is the most that a large scan leaves for the collector to return in its own time, which is minutes.
	idleHeap = 256 << 20
)

// Rooms are the two rooms.
type Rooms struct{ common, large *semaphore.Weighted }

// New returns empty rooms.
func New() *Rooms { return &Rooms{semaphore.NewWeighted(commonBytes), semaphore.NewWeighted(1)} }

// Claim is the memory of one scan. It is safe for concurrent use, and a nil Claim never waits.
type Claim struct {
	ctx   context.Context
	rooms *Rooms

	mu      sync.Mutex
	common  int64
	inLarge bool
}

// Claim starts a scan's claim, whose waits end with ctx. Release it.
func (r *Rooms) Claim(ctx context.Context) *Claim { return &Claim{ctx: ctx, rooms: r} }

// Add waits until there is room for more bytes, or gives some back.
func (c *Claim) Add(bytes int) error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch size := int64(bytes); {
	case c.inLarge:
	case size < 0:
		c.rooms.common.Release(-size)
		c.common += size
	case c.rooms.common.TryAcquire(size):
		c.common += size
	default:
		if err := c.rooms.large.Acquire(c.ctx, 1); err != nil {
			return err
		}
		c.rooms.common.Release(c.common)
		c.common, c.inLarge = 0, true
	}
	return nil
}

// Release ends the claim. Call it when nothing refers to the scan's memory any more.
func (c *Claim) Release() {
	c.rooms.common.Release(c.common)
	if c.inLarge {
		// The next large scan waits for this, and a command that is done need not.
		go func() {
			ReturnGarbage()
			c.rooms.large.Release(1)
		}()
	}
}

// ReturnGarbage gives a large heap's free memory back to the system.
func ReturnGarbage() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	if samples[0].Value.Uint64()-samples[1].Value.Uint64() > idleHeap {
		debug.FreeOSMemory()
	}
}
