// Package store keeps the files of verified packages, one zip file for each digest. It is safe to delete,
// and for several processes to fill at once.
package store

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/datadir"
	"github.com/triggerfish/triggerfish/internal/datadir/atomicfile"
	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
)

// The limits of one package, unpacked.
const (
	MaxBytes = 256 << 20
	MaxFiles = 100_000
)

var errTooLarge = fmt.Errorf("it unpacks to more than %d MiB", MaxBytes>>20)

// Store is a directory of packages.
type Store string

// In returns where a data directory keeps its store.
func In(dataDir string) string { return filepath.Join(dataDir, "cache", "packages") }

// The name is part of the key, or a lockfile could pass one package's archive off as another.
func (s Store) path(pin lockfile.Pin) string {
	algorithm, sum := pin.Digest()
	key := plugin.Checksum(fmt.Appendf(nil, "%s %s %s %x", pin.Registry, pin, algorithm, sum))
	return filepath.Join(string(s), key+".zip")
}

// Has reports whether the package is in the store.
func (s Store) Has(pin lockfile.Pin) bool {
	_, err := os.Stat(s.path(pin))
	return err == nil
}

// AddFile adds one file to a package. A later file replaces an earlier one of its name.
type AddFile func(name string, size int64, content io.Reader) error

// Put stores the files that fill adds, or nothing if it fails. The caller has verified them.
func (s Store) Put(pin lockfile.Pin, fill func(AddFile) error) error {
	// This may be the first use of the data directory, which is two levels up.
	if err := datadir.Make(filepath.Dir(filepath.Dir(string(s)))); err != nil {
		return err
	}
	return atomicfile.Stream(s.path(pin), func(out io.Writer) error {
		archive, files, total := zip.NewWriter(out), 0, int64(0)
		err := fill(func(name string, size int64, content io.Reader) error {
			files++
			switch {
			case !fs.ValidPath(name) || strings.Contains(name, `\`):
				return fmt.Errorf("its archive has the path %q, which leaves the package", name)
			case size > MaxBytes-total:
				return errTooLarge
			case files > MaxFiles:
				return fmt.Errorf("it has more than %d files", MaxFiles)
			}
			total += size
			file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
			if err == nil {
				_, err = io.CopyN(file, content, size)
			}
			return err
		})
		return errors.Join(err, archive.Close())
	})
}

// Archive is the files of one package. Close it.
type Archive struct {
	path  string
	zip   *zip.ReadCloser
	files map[string]*zip.File
}

// Open returns a package. Its error is fs.ErrNotExist if the store lacks it, and otherwise the machine's.
func (s Store) Open(pin lockfile.Pin) (*Archive, error) {
	path := s.path(pin)
	reader, err := zip.OpenReader(path)
	archive := &Archive{path: path, zip: reader, files: map[string]*zip.File{}}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err != nil {
		return nil, archive.failed(err)
	}
	for _, file := range archive.zip.File {
		archive.files[file.Name] = file
	}
	return archive, nil
}

// failed drops an entry that is damaged, so that the next try fetches it again.
func (a *Archive) failed(err error) error {
	damage := []error{zip.ErrFormat, zip.ErrChecksum, zip.ErrAlgorithm, io.ErrUnexpectedEOF, io.EOF}
	if slices.ContainsFunc(damage, func(kind error) bool { return errors.Is(err, kind) }) {
		err = errors.Join(err, os.Remove(a.path))
	}
	return machine.Failure(fmt.Errorf("reading the package store's %s: %w", a.path, err))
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
		return nil, a.failed(err)
	}
	content := bytes.NewBuffer(make([]byte, 0, min(a.files[name].UncompressedSize64, MaxBytes)+bytes.MinRead))
	if _, err := content.ReadFrom(file); err != nil {
		return nil, a.failed(err)
	}
	return content.Bytes(), nil
}

// Names yields the paths of its files, in no order.
func (a *Archive) Names() iter.Seq[string] { return maps.Keys(a.files) }

// Close releases the archive's file.
func (a *Archive) Close() { _ = a.zip.Close() }

// Untar adds the files of an npm archive, without the directory that holds them all.
func Untar(archive io.Reader, add AddFile) error {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return fmt.Errorf("its archive is damaged: %w", err)
	}
	// The limits of Put count files, and an archive can be huge in its other entries.
	limited := &io.LimitedReader{R: unzipped, N: 2 * MaxBytes}
	for entries := tar.NewReader(limited); ; {
		header, err := entries.Next()
		switch {
		case limited.N <= 0:
			return errTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("its archive is damaged: %w", err)
		case path.IsAbs(header.Name) || slices.Contains(strings.Split(header.Name, "/"), ".."):
			return fmt.Errorf("its archive has the path %q, which leaves the package", header.Name)
		}
		_, name, inside := strings.Cut(path.Clean(header.Name), "/")
		// npm installs no link, so those that stay inside are skipped.
		if linkLeaves(header, name) {
			return fmt.Errorf("its archive has the link %q, which leaves the package", header.Name)
		}
		if inside && header.Typeflag == tar.TypeReg {
			if err := add(name, header.Size, entries); err != nil {
				return err
			}
		}
	}
}

func linkLeaves(header *tar.Header, name string) bool {
	switch header.Typeflag {
	case tar.TypeSymlink:
		return path.IsAbs(header.Linkname) || !fs.ValidPath(path.Join(path.Dir(name), header.Linkname))
	case tar.TypeLink:
		return !fs.ValidPath(path.Clean(header.Linkname))
	}
	return false
}
