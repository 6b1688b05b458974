// Package machine tells a failure of the machine from a fault of a plugin. The
// first may be gone on the next try, so it must never become a verdict.
package machine

import (
	"context"
	"errors"
	"io/fs"
	"syscall"
	"time"
)

type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// Failure marks err as the machine's.
func Failure(err error) error { return failure{err} }

// Failed reports whether err, or an error that it wraps, is marked as the machine's or can be no one else's.
func Failed(err error) bool {
	_, marked := errors.AsType[failure](err)
	return marked || errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM)
}

// Classify marks the error of a file operation as the machine's, unless it says something about the file.
func Classify(err error) error {
	code, fromSystem := errors.AsType[syscall.Errno](err)
	if !fromSystem || errors.Is(code, fs.ErrNotExist) || errors.Is(code, fs.ErrPermission) {
		return err
	}
	switch code {
	case syscall.ENOTDIR, syscall.EISDIR, syscall.ELOOP, syscall.ENAMETOOLONG, syscall.EINVAL, syscall.EILSEQ,
		syscall.ENXIO, syscall.ENODEV, syscall.EOPNOTSUPP: // the last three come from opening a socket or a device
		return err
	}
	return Failure(err)
}

// pauses come before each try after the first.
var pauses = [...]time.Duration{0, 50 * time.Millisecond}

// Retry calls try up to three times, for as long as the machine fails it. Once ctx has ended, the error is that of ctx.
func Retry[T any](ctx context.Context, try func(again bool) (T, error)) (T, error) {
	result, err := try(false)
	for _, pause := range pauses {
		if !Failed(err) {
			break
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
			result, err = try(true)
		}
	}
	if ctx.Err() != nil {
		var none T
		return none, ctx.Err()
	}
	return result, err
}
