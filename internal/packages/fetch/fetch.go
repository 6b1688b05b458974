// Package fetch fills the store from the operator's registry. The user's npm or Deno does the download, by name and
// version and in an empty directory, so no address or setting of a plugin's can reach it.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"strings"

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

// Session gets packages for one scan. It asks for nothing twice, and gives up on a registry that fails as a whole.
type Session struct {
	// Store is empty if there is none.
	Store store.Store
	Fetch bool
	// Forbidden, if set, is why no registry may be asked even so.
	Forbidden error
	// Progress, if set, is told of each download as it starts.
	Progress func(status string)

	asked  map[lockfile.Pin]bool
	failed map[lockfile.Pin]error
	// down holds the failures of whole registries, by scheme, or by scheme and scope.
	down map[string]error
}

func (s *Session) checkAllowed() error {
	if s.Forbidden == nil && (!s.Fetch || IsOffline()) {
		return ErrOffline
	}
	return s.Forbidden
}

// registryError is a failure that would befall other packages too.
type registryError struct {
	error
	// silent is set if the registry never answered, which takes too long to try for each scope.
	silent bool
}

func scopeOf(pin lockfile.Pin) string {
	scope, _, _ := strings.Cut(pin.Name, "/")
	if pin.Registry == lockfile.JSR || !strings.HasPrefix(scope, "@") {
		scope = ""
	}
	return pin.Registry + ":" + scope
}

// Open returns a package's files. If it has to fetch them, it fetches what the package needs as well, since a batch is quicker.
func (s *Session) Open(ctx context.Context, wanted *lockfile.Package) (*store.Archive, error) {
	if s.Store == "" {
		return nil, errors.New("this scanner has no store of packages")
	}
	archive, err := s.Store.Open(wanted.Pin)
	if !errors.Is(err, fs.ErrNotExist) {
		return archive, err
	}
	if err := s.checkAllowed(); err != nil {
		return nil, err
	}
	if s.asked == nil {
		s.asked, s.failed, s.down = map[lockfile.Pin]bool{}, map[lockfile.Pin]error{}, map[string]error{}
	}
	batch := []lockfile.Pin{wanted.Pin}
	for _, pin := range wanted.Closure()[1:] {
		if !s.asked[pin] && pin != wanted.Pin && len(batch) < maxBatch && !s.Store.Has(pin) {
			s.asked[pin], batch = true, append(batch, pin)
		}
	}
	s.asked[wanted.Pin] = true
	err = s.fetch(ctx, batch)
	if err != nil && len(batch) > 1 {
		err = s.fetch(ctx, batch[:1]) // the failure may have been another package's
	}
	if err != nil {
		s.failed[wanted.Pin] = err
		return nil, err
	}
	archive, err = s.Store.Open(wanted.Pin)
	if errors.Is(err, fs.ErrNotExist) {
		err = machine.Failure(err) // the store was deleted meanwhile
	}
	return archive, err
}

// maxBatch keeps a command line within what Windows takes.
const maxBatch = 150

// fetch returns what kept the first of pins from the store.
func (s *Session) fetch(ctx context.Context, pins []lockfile.Pin) error {
	first := pins[0]
	if err := cmp.Or(s.failed[first], s.down[first.Registry], s.down[scopeOf(first)]); err != nil {
		return err
	}
	if s.Progress != nil && len(pins) == 1 {
		s.Progress(fmt.Sprintf("Fetching %s", first))
	} else if s.Progress != nil {
		s.Progress(fmt.Sprintf("Fetching %s and %d more", first, len(pins)-1))
	}
	scratch, err := newScratch()
	if err != nil {
		return err
	}
	defer scratch.remove()
	var refused map[lockfile.Pin]error
	if first.Registry == lockfile.JSR {
		err = scratch.fromJSR(ctx, s.Store, first)
	} else if _, missing := exec.LookPath("npm"); missing == nil {
		refused, err = scratch.withNPM(ctx, s.Store, pins)
	} else {
		refused, err = scratch.withDeno(ctx, s.Store, pins)
	}
	maps.Copy(s.failed, refused)
	if s.Store.Has(first) {
		return nil
	}
	if whole, ok := errors.AsType[registryError](err); ok && whole.silent {
		s.down[first.Registry] = err
	} else if ok && len(pins) == 1 {
		s.down[scopeOf(first)] = err
	}
	return cmp.Or(refused[first], err, errWrongDigest)
}

var errWrongDigest = errors.New("what the registry sent does not match the lockfile's digest")
