package store

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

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
			return fmt.Errorf("it unpacks to more than %d MiB", MaxBytes>>20)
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
