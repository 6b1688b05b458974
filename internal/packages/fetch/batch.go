package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
)

// maxBatch keeps a command line within what Windows takes. Batches run side by side, since npm uses one core.
const maxBatch = 150

// fetchAll gives an outcome to each of pins that the scan lacked, and to most others.
func (s *Session) fetchAll(ctx context.Context, pins []lockfile.Pin) error {
	var batches [][]lockfile.Pin
	var fromNPM []lockfile.Pin
	for _, pin := range s.unsettled(pins) {
		if pin.Registry == lockfile.JSR {
			batches = append(batches, []lockfile.Pin{pin})
		} else {
			fromNPM = append(fromNPM, pin)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, batch := range slices.AppendSeq(batches, slices.Chunk(fromNPM, maxBatch)) {
		group.Go(func() error { return s.fetchOrNarrow(ctx, batch) })
	}
	return group.Wait()
}

// fetchOrNarrow fetches a batch. One package's failure ends the run, so of those that are left it tries one alone, and then each half.
// If the one fails, all may, so it goes on only for those that the scan lacked.
func (s *Session) fetchOrNarrow(ctx context.Context, batch []lockfile.Pin) error {
	if err := s.fetchBatch(ctx, batch); err != nil {
		return err
	}
	left := s.unsettled(batch)
	if len(left) == 0 {
		return nil
	}
	at := max(0, slices.IndexFunc(left, s.isWanted))
	alone, rest := left[at], slices.Concat(left[:at], left[at+1:])
	if err := s.fetchBatch(ctx, []lockfile.Pin{alone}); err != nil {
		return err
	}
	arrived := s.Store.Has(alone)
	for _, half := range [][]lockfile.Pin{rest[:len(rest)/2], rest[len(rest)/2:]} {
		if !arrived && !slices.ContainsFunc(half, s.isWanted) {
			continue
		}
		if err := s.fetchOrNarrow(ctx, half); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) isWanted(pin lockfile.Pin) bool { return s.lacking[pin] }

// unsettled returns the pins that have no outcome, and get none from what other sessions have done.
func (s *Session) unsettled(pins []lockfile.Pin) (left []lockfile.Pin) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, pin := range pins {
		if _, settled := s.outcomes[pin]; settled {
			continue
		}
		if s.Store.Has(pin) {
			s.outcomes[pin] = nil
		} else if err := cmp.Or(s.down[scopeOf(pin)], s.Downloads.failure(pin)); err != nil {
			s.outcomes[pin] = err
		} else {
			left = append(left, pin)
		}
	}
	return left
}

// fetchBatch is one try at pins. A pin that is alone always gets an outcome. The error is the machine's or that of ctx.
func (s *Session) fetchBatch(ctx context.Context, pins []lockfile.Pin) error {
	if err := s.Downloads.runs.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.Downloads.runs.Release(1)
	if pins = s.unsettled(pins); len(pins) == 0 {
		return nil
	}
	outcomes, err := s.download(ctx, pins)
	if ctx.Err() != nil || machine.Failed(err) {
		return cmp.Or(ctx.Err(), err)
	} else if stopping.Err() != nil {
		return machine.Failure(context.Cause(stopping))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	whole, _ := errors.AsType[registryError](err)
	for _, pin := range pins {
		outcome, arrived := outcomes[pin]
		switch {
		case machine.Failed(outcome):
			return outcome
		case !arrived && len(pins) > 1 && !whole.silent:
			continue // the failure may have been another package's
		case !arrived:
			outcome = cmp.Or(err, errWrongDigest)
		}
		if s.outcomes[pin] = outcome; outcome != nil {
			s.Downloads.fail(pin, outcome)
		}
		if errors.As(outcome, new(registryError)) && s.isWanted(pin) {
			s.down[scopeOf(pin)] = outcome
		}
	}
	return nil
}

// download returns what became of each package that arrived, and why the others did not.
func (s *Session) download(ctx context.Context, pins []lockfile.Pin) (map[lockfile.Pin]error, error) {
	first := pins[0]
	if s.Progress != nil && len(pins) == 1 {
		s.Progress(fmt.Sprintf("Fetching %s", first))
	} else if s.Progress != nil {
		s.Progress(fmt.Sprintf("Fetching %s and %d more", first, len(pins)-1))
	}
	scratch, err := newScratch()
	if err != nil {
		return nil, err
	}
	defer scratch.remove()
	if first.Registry == lockfile.JSR {
		return map[lockfile.Pin]error{first: scratch.fromJSR(ctx, s.Store, first)}, nil
	} else if _, missing := exec.LookPath("npm"); missing != nil {
		return scratch.withDeno(ctx, s.Store, pins)
	}
	return scratch.withNPM(ctx, s.Store, pins)
}

func scopeOf(pin lockfile.Pin) string {
	scope, _, _ := strings.Cut(pin.Name, "/")
	if pin.Registry == lockfile.JSR || !strings.HasPrefix(scope, "@") {
		scope = ""
	}
	return pin.Registry + ":" + scope
}

// storeEach stores several packages at once, since each waits for the disk.
func storeEach(sources map[lockfile.Pin]string, put func(pin lockfile.Pin, source string) error) map[lockfile.Pin]error {
	outcomes := map[lockfile.Pin]error{}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(4)
	for pin, source := range sources {
		group.Go(func() error {
			outcome := context.Cause(stopping)
			if outcome == nil {
				outcome = put(pin, source)
			}
			mu.Lock()
			defer mu.Unlock()
			outcomes[pin] = outcome
			return nil
		})
	}
	_ = group.Wait() // the errors are the outcomes
	return outcomes
}
