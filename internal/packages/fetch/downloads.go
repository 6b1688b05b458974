package fetch

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
)

// How long a failure stands for the other scans, after which a server tries again.
const (
	rememberFailure = 10 * time.Second
	rememberSilence = time.Minute
)

// maxRuns bounds the copies of npm or Deno that run at once.
const maxRuns = 8

// Downloads lets the sessions of one scanner fetch a package once, and wait for a dead registry once. It is safe for concurrent use.
type Downloads struct {
	runs *semaphore.Weighted

	mu      sync.Mutex
	claimed map[lockfile.Pin]bool
	// released is closed and replaced when a claim ends.
	released chan struct{}
	// failures are by pin, or by scheme for a registry that is silent.
	failures map[any]recentFailure
}

type recentFailure struct {
	err   error
	until time.Time
}

// registryError is a failure that would befall other packages too.
type registryError struct {
	error
	// silent is set if the registry never answered, which takes too long to try for each scope.
	silent bool
}

// NewDownloads returns Downloads of which none is under way.
func NewDownloads() *Downloads {
	return &Downloads{
		runs: semaphore.NewWeighted(maxRuns), claimed: map[lockfile.Pin]bool{}, released: make(chan struct{}),
		failures: map[any]recentFailure{},
	}
}

// claim waits until some of pins are being fetched by no other session, and takes those. Release them.
func (d *Downloads) claim(ctx context.Context, pins []lockfile.Pin) (mine, others []lockfile.Pin, err error) {
	for {
		d.mu.Lock()
		released := d.released
		for _, pin := range pins {
			if d.claimed[pin] {
				others = append(others, pin)
			} else {
				d.claimed[pin], mine = true, append(mine, pin)
			}
		}
		d.mu.Unlock()
		if len(mine) > 0 {
			return mine, others, nil
		}
		select {
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		case <-released:
			others = nil
		}
	}
}

func (d *Downloads) release(pins []lockfile.Pin) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, pin := range pins {
		delete(d.claimed, pin)
	}
	close(d.released)
	d.released = make(chan struct{})
}

// fail records why a package could not be had. Only silence stands for other packages,
// so that one plugin's bad package fails no other plugin.
func (d *Downloads) fail(pin lockfile.Pin, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	key, lasts := any(pin), rememberFailure
	if whole, ok := errors.AsType[registryError](err); ok && whole.silent {
		key, lasts = pin.Registry, rememberSilence
	}
	d.failures[key] = recentFailure{err, time.Now().Add(lasts)}
}

// failure returns why a package is not worth asking for just now, or nil.
func (d *Downloads) failure(pin lockfile.Pin) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, key := range []any{pin, pin.Registry} {
		if failed := d.failures[key]; time.Now().Before(failed.until) {
			return failed.err
		}
		delete(d.failures, key)
	}
	return nil
}
