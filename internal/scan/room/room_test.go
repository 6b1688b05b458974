package room

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"testing/synctest"
)

func TestLargeScansAreAnalysedOneAtATimeBesideSmallOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rooms := New()
		analyse := func(ctx context.Context, bytes int) (*Claim, chan error) {
			claim, done := rooms.Claim(ctx), make(chan error, 1)
			go func() { done <- errors.Join(claim.Add(bytes), claim.Add(11*bytes)) }()
			synctest.Wait()
			return claim, done
		}
		ctx, cancel := context.WithCancel(t.Context())
		first, firstDone := analyse(t.Context(), commonBytes/4)
		cancelled, cancelledDone := analyse(ctx, commonBytes/4)
		second, secondDone := analyse(t.Context(), commonBytes/4)
		small, smallDone := analyse(t.Context(), 1000)
		if len(firstDone) != 1 || len(smallDone) != 1 || len(cancelledDone)+len(secondDone) != 0 {
			t.Fatal("the first large scan and the small one should be under way, and no other")
		}
		cancel()
		if err := <-cancelledDone; !errors.Is(err, context.Canceled) {
			t.Errorf("the cancelled scan got %v", err)
		}
		first.Release()
		if err := <-secondDone; err != nil {
			t.Error(err)
		}
		for _, claim := range []*Claim{cancelled, second, small} {
			claim.Release()
		}
		synctest.Wait()
		if !rooms.common.TryAcquire(commonBytes) || !rooms.large.TryAcquire(1) {
			t.Error("the rooms are not empty")
		}
	})
}

func TestALargeScanGivesItsMemoryBack(t *testing.T) {
	claim := New().Claim(t.Context())
	if err := claim.Add(2 * idleHeap); err != nil {
		t.Fatal(err)
	}
	runtime.KeepAlive(make([]byte, 2*idleHeap))
	claim.Release()
	if err := claim.rooms.large.Acquire(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	if stats.HeapSys-stats.HeapReleased > idleHeap {
		t.Errorf("the heap still has %d MiB", (stats.HeapSys-stats.HeapReleased)>>20)
	}
}
