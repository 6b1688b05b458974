package analyzer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Lock returns a deno.lock for the plugin in dir, or nil if its packages are pinned already. It writes nothing.
// Deno chooses the versions, from the packages' names alone, and keeps those that are pinned or installed. It needs Options.Fetch.
func (s *Scanner) Lock(ctx context.Context, dir string) ([]byte, error) {
	var wanted modules.Wanted
	var before *source.File
	var unread error
	_, err := s.scanDisk(ctx, dir, nil, func(snapshot *source.Snapshot, program *modules.Program) {
		wanted = program.Wanted()
		before, unread = snapshot.File(lockfile.DenoFile)
	})
	if err != nil || wanted.Pinned {
		return nil, err
	}
	session := s.fetchSession()
	lock, text := lockfile.NewDeno(), ""
	if unread == nil {
		text = before.Text
		lock, unread = lockfile.ParseDeno(text)
	}
	if unread != nil && !errors.Is(unread, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: its deno.lock cannot be updated, so mend or delete it: %w", dir, unread)
	}
	if s.options.Progress != nil {
		s.options.Progress("Locking " + dir)
	}
	if len(wanted.Installed) > 0 {
		// Deno prefers a version that it has. If one is in no registry, as from git, the newest are taken.
		if installed, err := session.Lock(ctx, wanted.Installed, nil, lock); err == nil {
			lock, wanted.Specifiers = installed, append(wanted.Specifiers, wanted.Installed...)
		}
	}
	if lock, err = session.Lock(ctx, wanted.Specifiers, wanted.Modules, lock); err != nil {
		return nil, fmt.Errorf("%s: its packages were not locked: %w", dir, err)
	}
	return lock.File(wanted.Workspace, text), nil
}
