package store

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"maps"
	"math"
	"os"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
)

// ErrDamaged is for an entry that is not as it was written. It stays until Put replaces it, so that it is never taken for a
// package that was not fetched.
var ErrDamaged = errors.New("it is damaged")

// Archive is the files of one package. Close it.
type Archive struct {
	file  *os.File
	files map[string]*zip.File
}

// Open returns a package. Its error is fs.ErrNotExist if the store lacks it, and otherwise the machine's, which may be ErrDamaged.
func (s Store) Open(pin lockfile.Pin) (*Archive, error) {
	file, err := os.Open(s.path(pin))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err != nil {
		return nil, readFailure(s.path(pin), err)
	}
	archive := &Archive{file: file, files: map[string]*zip.File{}}
	reader, err := openZip(file)
	if errors.Is(err, ErrDamaged) {
		reader, err = openUnsealed(file, pin)
	}
	if err != nil {
		archive.Close()
		return nil, readFailure(file.Name(), err)
	}
	for _, file := range reader.File {
		archive.files[file.Name] = file
	}
	return archive, nil
}

// openZip first checks every byte.
func openZip(file *os.File) (*zip.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	size, checksum := info.Size()-crc32.Size, newChecksum(file.Name())
	if _, err := io.Copy(checksum, io.LimitReader(file, size)); err != nil {
		return nil, err
	}
	if written, err := io.ReadAll(file); err != nil {
		return nil, err
	} else if !bytes.Equal(written, checksum.Sum(nil)) {
		return nil, ErrDamaged
	}
	return zip.NewReader(file, size)
}

// openUnsealed reads an entry that an earlier release stored, which has no checksum after the zip file. It is sound if writing its
// files again gives the same bytes, since each name and size stands twice. That release lost the files of an archive rooted at "./".
func openUnsealed(file *os.File, pin lockfile.Pin) (*zip.Reader, error) {
	stored, rewritten := sha256.New(), sha256.New()
	size, err := io.Copy(stored, io.NewSectionReader(file, 0, math.MaxInt64))
	if err != nil {
		return nil, err
	}
	reader, err := zip.NewReader(file, size)
	if err != nil {
		return nil, ErrDamaged
	}
	hasRoot := pin.Registry == lockfile.JSR
	err = writeZip(rewritten, func(add AddFile) error {
		for _, member := range reader.File {
			hasRoot = hasRoot || member.Name == "package.json"
			content, err := member.OpenRaw()
			if err == nil {
				err = add(member.Name, member.FileInfo().Size(), content)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || !hasRoot || !bytes.Equal(stored.Sum(nil), rewritten.Sum(nil)) {
		return nil, ErrDamaged
	}
	return reader, nil
}

func readFailure(path string, err error) error {
	return machine.Failure(fmt.Errorf("reading the package store's %s: %w", path, err))
}

// Size returns the size of a file, if the package has it.
func (a *Archive) Size(name string) (size int64, found bool) {
	if file := a.files[name]; file != nil {
		return file.FileInfo().Size(), true
	}
	return 0, false
}

// Read returns a file that the package has. Its error is the machine's.
func (a *Archive) Read(name string) ([]byte, error) {
	file, err := a.files[name].Open()
	if err != nil {
		return nil, readFailure(a.file.Name(), err)
	}
	content := bytes.NewBuffer(make([]byte, 0, min(a.files[name].UncompressedSize64, MaxBytes)+bytes.MinRead))
	if _, err := content.ReadFrom(file); err != nil {
		return nil, readFailure(a.file.Name(), err)
	}
	return content.Bytes(), nil
}

// Names yields the paths of its files, in no order.
func (a *Archive) Names() iter.Seq[string] { return maps.Keys(a.files) }

// Close releases the archive's file.
func (a *Archive) Close() { _ = a.file.Close() }
