package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

// File is the contents that a path is to have.
type File struct {
	Path string
	Data []byte
}

// WriteTogether replaces all the files or, if it fails, none. All are on the disk before the first is replaced.
func WriteTogether(files ...File) error {
	var staged []string
	defer func() {
		for _, temporary := range staged {
			_ = os.Remove(temporary) // it is gone if it was renamed
		}
	}()
	var undo []func() error
	for _, file := range files {
		temporary, err := stage(file.Path, writing(file.Data))
		if err != nil {
			return err
		}
		staged = append(staged, temporary)
		undo = append(undo, restorer(file.Path))
	}
	for i, file := range files {
		if err := os.Rename(staged[i], file.Path); err != nil {
			for _, restore := range undo[:i] {
				err = errors.Join(err, restore())
			}
			return err
		}
	}
	return nil
}

// restorer returns a function that makes path what it is now.
func restorer(path string) func() error {
	if info, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return func() error { return os.Remove(path) }
	}
	old, err := os.ReadFile(path)
	return func() error {
		if err != nil {
			return err
		}
		return Write(path, old)
	}
}
