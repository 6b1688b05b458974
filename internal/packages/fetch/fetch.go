// Package fetch fills the store from the operator's registry. The user's npm or Deno does the download, by name and
// version and in an empty directory, so no address or setting of a plugin's can reach it.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/packages/store"
)

// ErrOffline is why nothing is fetched for a user who has forbidden it.
var ErrOffline = errors.New("fetching is turned off")

// IsOffline reports whether $TRIGGERFISH_OFFLINE forbids fetching.
func IsOffline() bool {
	offline := os.Getenv("TRIGGERFISH_OFFLINE")
	return offline != "" && offline != "0" && offline != "false"
}

// Session gets packages for one scan, and asks for nothing twice. The scan opens what the store has, and waits for nothing.
// If it lacked any, FetchLacking gets them together, and the scan starts again.
type Session struct {
	// Store is empty if there is none.
	Store store.Store
	Fetch bool
	// Forbidden, if set, is why no registry may be asked even so.
	Forbidden error
	// Progress, if set, is told of each download as it starts.
	Progress func(status string)
	// Downloads, if set, are shared with other sessions.
	Downloads *Downloads

	lacking map[lockfile.Pin]bool
	// needing has the lacking packages as the dependencies of one, by any names.
	needing map[string]*lockfile.Package
	// mu guards the rest while FetchLacking runs.
	mu sync.Mutex
	// outcomes has nil for a package that was stored.
	outcomes map[lockfile.Pin]error
	// down holds the failures of whole registries, by scheme and scope.
	down map[string]error
}

func (s *Session) checkAllowed() error {
	if s.Forbidden == nil && (!s.Fetch || IsOffline()) {
		return ErrOffline
	}
	return s.Forbidden
}

var (
	errLacking     = errors.New("it is yet to be fetched")
	errWrongDigest = errors.New("what the registry sent does not match the lockfile's digest")
)

// Open returns a package's files from the store. If it fails and Lacks is then set, nothing may be concluded from that.
func (s *Session) Open(wanted *lockfile.Package) (*store.Archive, error) {
	if s.Store == "" {
		return nil, errors.New("this scanner has no store of packages")
	}
	archive, err := s.Store.Open(wanted.Pin)
	damaged := errors.Is(err, store.ErrDamaged)
	if !damaged && !errors.Is(err, fs.ErrNotExist) {
		return archive, err
	}
	outcome, tried := s.outcomes[wanted.Pin]
	switch cause := cmp.Or(s.checkAllowed(), outcome); {
	case cause != nil && damaged:
		return nil, machine.Failure(fmt.Errorf("%w; scan where %s can be fetched again (%w)", err, wanted.Pin, cause))
	case cause != nil:
		return nil, cause
	case tried:
		return nil, machine.Failure(err) // the store lost it meanwhile
	}
	if s.lacking == nil {
		s.lacking, s.needing = map[lockfile.Pin]bool{}, map[string]*lockfile.Package{}
	}
	s.lacking[wanted.Pin], s.needing[fmt.Sprint(wanted.Pin, len(s.needing))] = true, wanted
	return nil, errLacking
}

// Lacks reports whether Open was asked for a package that FetchLacking may get.
func (s *Session) Lacks() bool { return len(s.lacking) > 0 }

// FetchLacking fetches the packages that Open lacked, and what they need as well, since a batch is quicker.
// Its error is the machine's or that of ctx. Open tells of any other.
func (s *Session) FetchLacking(ctx context.Context) error {
	if s.outcomes == nil {
		s.outcomes, s.down, s.Downloads = map[lockfile.Pin]error{}, map[string]error{}, cmp.Or(s.Downloads, NewDownloads())
	}
	for pins := s.toFetch(); len(pins) > 0; {
		mine, others, err := s.Downloads.claim(ctx, pins)
		if err != nil {
			return err
		}
		err = s.fetchAll(ctx, mine)
		s.Downloads.release(mine)
		if err != nil {
			return err
		}
		pins = others
	}
	s.lacking, s.needing = nil, nil
	return nil
}

// toFetch lists each pin once.
func (s *Session) toFetch() (pins []lockfile.Pin) {
	seen := map[lockfile.Pin]bool{}
	for _, pin := range (&lockfile.Package{Needs: s.needing}).Closure()[1:] {
		if _, tried := s.outcomes[pin]; !tried && !seen[pin] {
			seen[pin], pins = true, append(pins, pin)
		}
	}
	return pins
}
