// Package atomicfile writes files that are never seen half-written.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write replaces the file at path in one step, keeping its permissions, and creates its directory if need be.
func Write(path string, data []byte) error { return Stream(path, writing(data)) }

func writing(data []byte) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	}
}

// Stream is Write for contents that write produces. If that fails, the file is left as it was.
func Stream(path string, write func(io.Writer) error) error {
	temporary, err := stage(path, write)
	if err != nil {
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	return nil
}

// stage writes the file that is to replace path, beside it.
func stage(path string, write func(io.Writer) error) (temporary string, err error) {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	temporary = filepath.Join(dir, ".tmp-"+rand.Text())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	if old, statErr := os.Lstat(path); statErr == nil && old.Mode().IsRegular() {
		err = file.Chmod(old.Mode().Perm())
	}
	if err = errors.Join(err, write(file), file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(temporary))
	}
	return temporary, nil
}
