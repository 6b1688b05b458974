package analyzer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/fetch"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Lock returns a deno.lock for the plugin in dir, or nil if its packages are pinned already. It writes nothing.
// It keeps the versions that are pinned, by any manager, or installed. Deno chooses the others, from the packages' names
// and the overrides alone. It needs Options.Fetch.
func (s *Scanner) Lock(ctx context.Context, dir string) ([]byte, error) {
	var wanted *modules.Wanted
	var before *source.File
	var refusal, unread error
	_, err := s.scanDisk(ctx, dir, nil, func(snapshot *source.Snapshot, program *modules.Program) {
		wanted, refusal = program.Wanted()
		before, unread = snapshot.File(lockfile.DenoFile)
	})
	const notLocked = "%s: its packages were not locked: %w"
	if err == nil && refusal != nil {
		return nil, fmt.Errorf(notLocked, dir, refusal)
	} else if err != nil || wanted.Pinned {
		return nil, err
	}
	earlier, text := lockfile.NewDeno(), ""
	if unread == nil {
		text = before.Text
		earlier, unread = lockfile.ParseDeno(text)
	}
	if unread != nil && !errors.Is(unread, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: its deno.lock cannot be updated, so mend or delete it: %w", dir, unread)
	}
	if s.options.Progress != nil {
		s.options.Progress("Locking " + dir)
	}
	lock, err := chooseVersions(ctx, s.fetchSession(), wanted, earlier)
	if err != nil {
		return nil, fmt.Errorf(notLocked, dir, err)
	}
	return lock.File(wanted.Workspace, text), nil
}

func chooseVersions(ctx context.Context, session *fetch.Session, wanted *modules.Wanted, lock *lockfile.Deno) (*lockfile.Deno, error) {
	lock.Drop(wanted.IsMember)
	earlier := &lockfile.Deno{NPM: maps.Clone(lock.NPM)}
	// Deno prefers a version that it has, so the versions to keep are locked first.
	if overridden := wanted.Overridden(lock); len(overridden) > 0 {
		specifiers, versions := lock.OfNPM()
		versions = slices.DeleteFunc(versions, func(version lockfile.Specifier) bool { return slices.Contains(overridden, version) })
		again, err := session.Lock(ctx, versions, nil, lockfile.NewDeno(), wanted.Overrides...)
		if err == nil {
			again, err = session.Lock(ctx, specifiers, nil, again, wanted.Overrides...)
		}
		if err != nil {
			return nil, err
		}
		lock.TakeNPM(again)
	}
	specifiers := wanted.Specifiers
	if len(wanted.Installed) > 0 {
		// If one is in no registry, as from git, the newest are taken.
		if installed, err := session.Lock(ctx, wanted.Installed, nil, lock, wanted.Overrides...); err == nil {
			lock, specifiers = installed, append(specifiers, wanted.Installed...)
		} else if machine.Failed(err) {
			return nil, err
		}
	}
	lock, err := session.Lock(ctx, specifiers, wanted.Modules, lock, wanted.Overrides...)
	if err != nil {
		return nil, err
	}
	if len(wanted.Choices) > 0 {
		known, err := session.Lock(ctx, lockfile.Versions(wanted.Choices), nil, lockfile.NewDeno())
		if err == nil {
			err = lock.Keep(wanted.Choices, known)
		}
		if err != nil {
			return nil, err
		}
	}
	return lock, cmp.Or(lock.CheckDigests(earlier), wanted.Check(lock))
}
