package lockfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

type npmEntry struct {
	Name, Version, Integrity, Resolved                   string
	Dev, Link, InBundle, Optional                        bool
	OS, CPU                                              json.RawMessage
	Dependencies, OptionalDependencies, PeerDependencies map[string]json.RawMessage
}

// ParseNPM reads a package-lock.json.
func ParseNPM(text string) (*Lock, error) {
	var file struct {
		LockfileVersion int
		Packages        map[string]npmEntry
	}
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return nil, err
	}
	if file.LockfileVersion != 2 && file.LockfileVersion != 3 {
		return nil, fmt.Errorf("its lockfileVersion is %d, not 2 or 3", file.LockfileVersion)
	}
	lock := newLock()
	for dir, entry := range file.Packages {
		const marker = "node_modules/"
		at := strings.LastIndex("/"+dir, "/"+marker)
		if at < 0 || !fs.ValidPath(dir) {
			continue
		}
		pin := Pin{NPM, cmp.Or(entry.Name, dir[at+len(marker):]), entry.Version, entry.Integrity}
		switch {
		case entry.Dev:
			lock.Development[dir] = true
		case pin.valid() && entry.isFromRegistry():
			lock.Dirs[dir] = &Package{Pin: pin, Dir: dir, forOnePlatform: entry.Optional && len(entry.OS)+len(entry.CPU) > 0}
		}
	}
	for dir, locked := range lock.Dirs {
		entry := file.Packages[dir]
		for _, names := range []map[string]json.RawMessage{entry.Dependencies, entry.OptionalDependencies, entry.PeerDependencies} {
			for name := range names {
				locked.need(name, lock.nearest(dir, name))
			}
		}
	}
	return lock, nil
}

// isFromRegistry is false for a git, path or bundled dependency.
func (e npmEntry) isFromRegistry() bool {
	return !e.Link && !e.InBundle && !strings.HasPrefix(e.Resolved, "git") && !strings.HasPrefix(e.Resolved, "file:")
}

func (l *Lock) nearest(dir, name string) *Package {
	for ; ; dir = path.Dir(dir) {
		if found := l.Dirs[path.Join(dir, "node_modules", name)]; found != nil || dir == "." {
			return found
		}
	}
}
