//go:build unix

package cli

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

const (
	// A plugin this small cannot overflow the stack.
	smallBytes, smallEntries = 64 << 10, 32
	// smallPatience is many times what such a plugin needs, and too short to exhaust memory.
	smallPatience = 200 * time.Millisecond
	// startedOver is set in the environment of a process that has given up on scanSmall.
	startedOver = "TRIGGERFISH_STARTED_OVER"
)

// scanSmall scans one small plugin without starting a worker, which would take as long as the scan. If
// the parser hangs, the program starts over and uses one, so nothing may have been printed yet.
func scanSmall(ctx context.Context, dir string, operator *analyzer.Policy) (result *analyzer.Result) {
	self, err := os.Executable()
	if err != nil || os.Getenv(startedOver) != "" || !isSmall(dir) {
		return nil
	}
	done := make(chan *analyzer.Result, 1)
	go func() {
		result, _ := analyzer.New(analyzer.Options{Policy: operator}).Scan(ctx, dir) // the usual way will report an error
		done <- result
	}()
	select {
	case result = <-done:
	case <-time.After(smallPatience):
		_ = syscall.Exec(self, os.Args, append(os.Environ(), startedOver+"=1")) // only this stops a goroutine
	}
	if result != nil && hasLockComment(result) {
		return nil
	}
	return result
}

// A plugin that pins packages is not small.
func isLockfile(name string) bool { return slices.Contains(lockfile.Names, name) }

func hasLockComment(result *analyzer.Result) bool {
	code, _ := result.ReadFile(source.Entry)
	_, found := lockfile.InComment(source.NewFile(source.Entry, code).Text)
	return found
}

func isSmall(dir string) bool {
	bytes, entries, small := int64(0), 0, true
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil && !info.IsDir() {
			bytes += info.Size()
		}
		if entries++; err != nil || bytes > smallBytes || entries > smallEntries || entry.Type()&fs.ModeSymlink != 0 || isLockfile(entry.Name()) {
			small = false
			return fs.SkipAll
		}
		return nil
	})
	return small
}
