package source

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/triggerfish/triggerfish/internal/machine"
)

// walker lists the source files of a directory tree.
type walker struct {
	*disk
	ctx          context.Context
	visited      map[string]bool
	code         []string
	faults       []*Fault
	files, bytes int
	// err ends the walk, through no fault of the plugin's.
	err error
}

func (w *walker) failed(name string, err error) {
	if classified := machine.Classify(err); machine.Failed(classified) {
		w.err = classified
	} else {
		w.faults = append(w.faults, AsFault(name, err))
	}
}

func (w *walker) directory(dir string) {
	if w.visited[dir] {
		return
	}
	w.visited[dir] = true
	entries, err := os.ReadDir(w.onDisk(dir))
	if err != nil {
		w.failed(dir, err)
	}
	for _, entry := range entries {
		w.err = cmp.Or(w.err, w.ctx.Err())
		if w.err != nil || overLimit(Entry, w.files, w.bytes) != nil {
			return
		}
		switch name := path.Join(dir, entry.Name()); {
		case IsSkippedDir(entry.Name()):
		case entry.IsDir():
			w.directory(name)
		case entry.Type()&fs.ModeSymlink != 0:
			w.link(name)
		default:
			w.file(name, entry)
		}
	}
}

func (w *walker) link(name string) {
	w.files++
	target, isDir, err := w.resolve(name)
	switch {
	case err != nil:
		// An import of any other name meets the fault itself.
		if isAlwaysRead(name) || machine.Failed(machine.Classify(err)) {
			w.failed(name, err)
		}
	case isDir:
		w.directory(target)
	case IsCode(name):
		w.code = append(w.code, name)
	}
}

// isAlwaysRead is true of source files, and of those that say how they are run.
func isAlwaysRead(name string) bool {
	return IsCode(name) || slices.Contains([]string{"deno.json", "deno.jsonc", "package.json"}, path.Base(name))
}

func (w *walker) file(name string, entry fs.DirEntry) {
	w.files++
	if !IsCode(name) {
		return
	}
	w.code = append(w.code, name)
	w.plain[name] = entry.Type().IsRegular()
	if info, err := entry.Info(); err == nil && info.Size() <= MaxFileBytes {
		w.bytes += int(info.Size())
	}
}
