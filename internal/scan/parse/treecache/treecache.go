// Package treecache keeps the trees of packages' files on disk, by their digests and the parser's version.
// It holds nothing else, and nothing depends on it: an entry that is missing, damaged or cannot be written is parsed again.
package treecache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Folder holds the trees in the store of packages, in a subfolder for each version.
const Folder = "trees"

// staleAfter spares the trees of another version that is still in use, as a hook's may be.
const staleAfter = 30 * 24 * time.Hour

// Cache is the store of packages that the trees are kept in. The zero Cache keeps nothing.
type Cache string

// Entry is the place of one file's tree.
type Entry string

// For returns the entry of a file. Its extension decides how it is parsed.
func (c Cache) For(file *source.File) Entry {
	if c == "" {
		return ""
	}
	digest := sha256.New()
	_, _ = io.WriteString(digest, source.Extension(file.Name)+"/")
	digest.Write(file.Raw)
	return Entry(filepath.Join(string(c), Folder, syntax.Version(), hex.EncodeToString(digest.Sum(nil))))
}

// An entry has the tree's fields, the lengths of the first two, and a checksum.
const trailerSize = 12

// checksum covers the entry's version and name too, so that a moved entry counts as damaged.
func (e Entry) checksum(content []byte) uint32 {
	name := crc32.ChecksumIEEE([]byte(syntax.Version() + filepath.Base(string(e))))
	return crc32.Update(name, crc32.IEEETable, content)
}

// Read returns the tree, or nil.
func (e Entry) Read() *syntax.Tree {
	if e == "" {
		return nil
	}
	content, err := os.ReadFile(string(e))
	end := len(content) - trailerSize
	if err != nil || end < 0 {
		return nil
	}
	number := func(index int) uint32 { return binary.LittleEndian.Uint32(content[end+4*index:]) }
	code, sourceMap := int(number(0)), int(number(0))+int(number(1))
	if number(2) != e.checksum(content[:len(content)-4]) || sourceMap > end {
		return nil
	}
	return syntax.Fields{content[:code], content[code:sourceMap], content[sourceMap:end]}.Tree()
}

// Write keeps the tree if it can. A reader that meets half of it finds it damaged.
func (e Entry) Write(tree *syntax.Tree) {
	if e == "" {
		return
	}
	fields := tree.Fields()
	content := slices.Concat(fields[0], fields[1], fields[2], make([]byte, trailerSize))
	trailer := content[len(content)-trailerSize:]
	binary.LittleEndian.PutUint32(trailer, uint32(len(fields[0])))
	binary.LittleEndian.PutUint32(trailer[4:], uint32(len(fields[1])))
	binary.LittleEndian.PutUint32(trailer[8:], e.checksum(content[:len(content)-4]))
	if err := os.WriteFile(string(e), content, 0o666); os.IsNotExist(err) {
		startVersion(filepath.Dir(string(e)))
		_ = os.WriteFile(string(e), content, 0o666)
	}
}

// startVersion makes a version's folder, and removes those that have long had no new entry.
func startVersion(dir string) {
	versions, _ := os.ReadDir(filepath.Dir(dir))
	for _, version := range versions {
		if info, err := version.Info(); err == nil && time.Since(info.ModTime()) > staleAfter {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(dir), version.Name()))
		}
	}
	_ = os.MkdirAll(dir, 0o777)
}
