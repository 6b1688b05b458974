package store

import (
	"archive/tar"
	"bufio"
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
	unzipped, err := gunzip(archive)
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
		// npm drops the first element as it is written, even if that is ".".
		_, name, _ := strings.Cut(header.Name, "/")
		name = path.Join(".", name)
		// npm installs no link, so those that stay inside are skipped.
		if linkLeaves(header, name) {
			return fmt.Errorf("its archive has the link %q, which leaves the package", header.Name)
		}
		if name != "." && (header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeCont) {
			if err := add(name, header.Size, entries); err != nil {
				return err
			}
		}
	}
}

// gunzip passes on an archive that is not compressed, which npm takes too.
func gunzip(archive io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(archive)
	if magic, _ := buffered.Peek(2); string(magic) != "\x1f\x8b" {
		return buffered, nil
	}
	return gzip.NewReader(buffered)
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
