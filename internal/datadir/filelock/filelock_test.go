package filelock

import (
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func TestATemporaryLockStillHasOneHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	var holders atomic.Int32
	var group errgroup.Group
	for range 8 {
		group.Go(func() error {
			for range 200 {
				unlock, err := TakeTemporary(t.Context(), path)
				if err != nil {
					return err
				}
				if holders.Add(1) > 1 {
					t.Error("two hold the lock")
				}
				runtime.Gosched()
				holders.Add(-1)
				unlock()
			}
			return nil
		})
	}
	reeftest.Must(t, group.Wait())
	if _, err := os.Lstat(path); err == nil {
		t.Error("the file is left")
	}
}

func TestALinkIsNotFollowed(t *testing.T) {
	path, target := filepath.Join(t.TempDir(), "lock"), filepath.Join(t.TempDir(), "target")
	reeftest.Must(t, os.Symlink(target, path))
	_, err := TakeTemporary(t.Context(), path)
	reeftest.WantError(t, err, "in the way")
}
