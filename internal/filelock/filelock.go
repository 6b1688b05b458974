// Package filelock makes processes take turns, and says so when one has to wait.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const (
	pollInterval = 10 * time.Millisecond
	// quietWait is too short to be worth a message.
	quietWait = 100 * time.Millisecond
)

type waitingKey struct{}

// OnWait has waiting called, with the lock's path, whenever a lock that is taken under ctx is slow to come.
func OnWait(ctx context.Context, waiting func(path string)) context.Context {
	return context.WithValue(ctx, waitingKey{}, waiting)
}

// Lock is a lock that is held. The system lets it go if the process dies.
type Lock struct{ file *flock.Flock }

// Take waits for the lock on the file at path, which it creates.
func Take(ctx context.Context, path string) (*Lock, error) {
	if waiting, ok := ctx.Value(waitingKey{}).(func(string)); ok {
		defer time.AfterFunc(quietWait, func() { waiting(path) }).Stop()
	}
	for {
		if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is in the way of a lock: remove it", path)
		}
		file := flock.New(path, flock.SetPermissions(0o666))
		if _, err := file.TryLockContext(ctx, pollInterval); err != nil {
			return nil, err
		}
		// The last holder may have discarded the file that we opened.
		held, err := file.Stat()
		present, presentErr := os.Lstat(path)
		if err = errors.Join(err, presentErr); err == nil && os.SameFile(held, present) {
			return &Lock{file}, nil
		}
		if _ = file.Close(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
}

// Close lets the lock go.
func (l *Lock) Close() error { return l.file.Close() }

// Discard is Close for a directory that is published or committed, where the file must not stay.
func (l *Lock) Discard() error {
	_ = os.Remove(l.file.Path()) // Windows refuses, and one that is left does no harm
	return l.Close()
}
