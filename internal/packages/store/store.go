// Package store keeps the files of verified packages, one file for each digest. It is safe to delete,
// and for several processes to fill at once.
package store

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"path/filepath"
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

// An entry is a zip file and then its checksum, since zip's own cover no name or size.
// The checksum covers the entry's name too, so that a moved entry counts as damaged.
func newChecksum(path string) hash.Hash32 {
	checksum := crc32.NewIEEE()
	_, _ = io.WriteString(checksum, filepath.Base(path))
	return checksum
}

// Has reports whether the package is in the store, and sound.
func (s Store) Has(pin lockfile.Pin) bool {
	archive, err := s.Open(pin)
	if err == nil {
		archive.Close()
	}
	return err == nil
}

// AddFile adds one file to a package. A later file replaces an earlier one of its name.
type AddFile func(name string, size int64, content io.Reader) error

// Put stores the files that fill adds, or nothing if it fails. The caller has verified them. A failure to write is the machine's.
func (s Store) Put(pin lockfile.Pin, fill func(AddFile) error) error {
	var refusal error
	// This may be the first use of the data directory, which is two levels up.
	err := datadir.Make(filepath.Dir(filepath.Dir(string(s))))
	if err == nil {
		err = atomicfile.Stream(s.path(pin), func(file io.Writer) error {
			out, checksum := bufio.NewWriterSize(file, 64<<10), newChecksum(s.path(pin))
			refusal = writeZip(io.MultiWriter(out, checksum), fill)
			_, _ = out.Write(checksum.Sum(nil))
			if err := out.Flush(); err != nil { // which is that of any earlier write
				refusal = nil
				return err
			}
			return refusal
		})
	}
	if err != nil && refusal == nil {
		return machine.Failure(fmt.Errorf("%s cannot be stored, so make room in %s or make it writable: %w", pin, s, err))
	}
	return refusal
}

func writeZip(out io.Writer, fill func(AddFile) error) error {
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
}
