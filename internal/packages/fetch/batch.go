package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
)

// maxBatch keeps a command line within what the system takes.
func maxBatch() int {
	if runtime.GOOS == "windows" {
		return 150
	}
	return 500
}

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
	for _, batch := range slices.AppendSeq(batches, slices.Chunk(fromNPM, maxBatch())) {
		if err := s.fetchBatch(ctx, batch); err != nil {
			return err
		} else if err := s.narrow(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// narrow fetches what a batch left out, since one package's failure ends the run. It tries one alone, and then each half of the rest.
// If the one fails, all may, so it goes on only for the wanted.
func (s *Session) narrow(ctx context.Context, batch []lockfile.Pin) error {
	left := s.unsettled(batch)
	if len(left) == 0 {
		return nil
	}
	at := max(0, slices.IndexFunc(left, s.isWanted))
	alone, rest := left[at], slices.Concat(left[:at], left[at+1:])
	if err := s.fetchBatch(ctx, []lockfile.Pin{alone}); err != nil {
		return err
	}
	for _, half := range [][]lockfile.Pin{rest[:len(rest)/2], rest[len(rest)/2:]} {
		if s.outcomes[alone] != nil && !slices.ContainsFunc(half, s.isWanted) {
			continue
		}
		if err := s.fetchBatch(ctx, half); err != nil {
			return err
		} else if err := s.narrow(ctx, half); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) isWanted(pin lockfile.Pin) bool { return s.lacking[pin] }

// unsettled returns the pins that have no outcome, and get none from what other sessions have done.
func (s *Session) unsettled(pins []lockfile.Pin) (left []lockfile.Pin) {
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
	}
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
