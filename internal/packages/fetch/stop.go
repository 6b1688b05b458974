package fetch

import (
	"context"
	"errors"
	"sync"
)

var (
	// stopping ends with Stop.
	stopping, stopAll = context.WithCancelCause(context.Background())
	// working counts the scratch directories. starting keeps it from growing once Stop waits for it.
	working  sync.WaitGroup
	starting sync.Mutex
)

// ErrStopped is the error of whatever Stop has ended.
var ErrStopped = errors.New("the download was interrupted")

// Stop is for a process that is about to end. It ends every download, waits until their programs and directories are gone,
// and lets no other start. npm and Deno run in process groups of their own, which no Ctrl-C reaches.
func Stop() {
	starting.Lock()
	stopAll(ErrStopped)
	starting.Unlock()
	working.Wait()
}

func beginWork() error {
	starting.Lock()
	defer starting.Unlock()
	if stopping.Err() == nil {
		working.Add(1)
	}
	return context.Cause(stopping)
}

func endWork() { working.Done() }
