package worker

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestTurnsGoByRankThenOrderAndSurviveCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := turns{memory: 3}
		var served []int
		cancelled, cancel := context.WithCancel(t.Context())
		for i, rank := range []int{0, 5, 9, 0, 5} {
			ctx := t.Context()
			if rank == 9 {
				ctx = cancelled
			}
			go func() {
				if err := queue.take(ctx, rank, 1); !errors.Is(err, context.Canceled) {
					served = append(served, i)
					queue.give(1)
				}
			}()
			synctest.Wait()
		}
		cancel()
		synctest.Wait()
		queue.give(0)
		synctest.Wait()
		if !slices.Equal(served, []int{1, 4, 0, 3}) || queue.cores != 1 || queue.memory != 3 {
			t.Errorf("served %v, with %d cores and %d bytes free", served, queue.cores, queue.memory)
		}
	})
}

func TestATurnWaitsForMemoryThoughACoreIsFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := turns{cores: 2, memory: 10}
		var served atomic.Int32
		for range 2 {
			go func() {
				if queue.take(t.Context(), 0, 6) == nil {
					served.Add(1)
				}
			}()
		}
		synctest.Wait()
		before := served.Load()
		queue.give(6)
		synctest.Wait()
		if before != 1 || served.Load() != 2 {
			t.Errorf("served %d, then %d", before, served.Load())
		}
	})
}
