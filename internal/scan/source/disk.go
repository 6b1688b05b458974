package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/triggerfish/triggerfish/internal/machine"
)

// disk reads through os.Root, so that a link swapped in after locate still cannot lead outside.
type disk struct {
	dir  string // the plugin's: absolute, and free of links
	root *os.Root
	within
	// plain holds the names that the walk saw as regular files, which need no second look.
	plain map[string]bool
}

func openDisk(dir, rootDir string) (*disk, error) {
	resolved, err := realPath(dir)
	top := resolved
	if err == nil && rootDir != "" {
		top, err = realPath(rootDir)
	}
	if err != nil {
		return nil, machine.Classify(err)
	}
	below, err := filepath.Rel(top, resolved)
	if err != nil || !filepath.IsLocal(below) {
		return nil, fmt.Errorf("it is not below the root, %s", rootDir)
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, machine.Classify(err)
	}
	return &disk{dir: resolved, root: root, within: within(filepath.ToSlash(below)), plain: map[string]bool{}}, nil
}

func realPath(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// Unlisted is FromDisk for a caller that knows which files it wants.
func Unlisted(dir, root string) (*Snapshot, error) {
	store, err := openDisk(dir, root)
	if err != nil {
		return nil, err
	}
	return &Snapshot{within: store.within, store: store, lookups: map[string]lookup{}}, nil
}

// FromDisk lists the plugin in dir. Its imports may reach the files below root, unless that is empty. Call Seal when done.
func FromDisk(ctx context.Context, dir, root string) (*Snapshot, error) {
	store, err := openDisk(dir, root)
	if err != nil {
		return nil, err
	}
	walk := walker{disk: store, ctx: ctx, visited: map[string]bool{}}
	walk.directory(".")
	if walk.err != nil {
		store.close()
		return nil, walk.err
	}
	if fault := overLimit(Entry, walk.files, walk.bytes); fault != nil {
		store.close()
		return &Snapshot{Faults: []*Fault{fault}, lookups: map[string]lookup{}}, nil
	}
	if !slices.Contains(walk.code, Entry) && len(walk.faults) == 0 {
		walk.faults = append(walk.faults, FaultIn(Entry, "it is not a file", "Make mod.ts a regular file."))
	}
	slices.Sort(walk.code)
	return &Snapshot{Code: walk.code, CodeBytes: walk.bytes, Faults: walk.faults, within: store.within, store: store, lookups: map[string]lookup{}}, nil
}

// follow returns the link-free name of what name leads to.
func (d *disk) follow(name string) (string, error) {
	full := filepath.Join(d.dir, filepath.FromSlash(name))
	target, err := filepath.EvalSymlinks(full)
	if err = machine.Classify(err); machine.Failed(err) {
		return "", err
	} else if err != nil {
		if info, linkErr := os.Lstat(full); machine.Failed(machine.Classify(linkErr)) {
			return "", machine.Failure(linkErr)
		} else if linkErr == nil && info.Mode()&fs.ModeSymlink != 0 {
			return "", FaultIn(name, "the link is broken or part of a loop", "Replace the link with the file itself, or remove it.")
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return "", fs.ErrNotExist
		}
		return "", err
	}
	relative, err := filepath.Rel(d.dir, target)
	canonical, inside := d.Join(".", filepath.ToSlash(relative))
	if err != nil || !inside {
		return "", FaultIn(name, "a link leads out of the plugin", "Copy what it points to into the plugin, or remove the link. "+RootAdvice)
	}
	return canonical, nil
}

// locate keeps the last element of name: a link to a file stands for a copy of it, whose
// own extension says how it is run. Only in node_modules does Deno follow it first.
func (d *disk) locate(name string) (string, error) {
	if d.plain[name] {
		return name, nil
	}
	// Most names that an import is tried as are not there, which one call can tell.
	if !d.has(name) {
		return "", fs.ErrNotExist
	}
	target, err := d.follow(name)
	if err != nil {
		return "", err
	}
	if isDir, err := d.isDir(target); err != nil {
		return "", err
	} else if isDir {
		return "", fs.ErrNotExist
	} else if IsInstalled(path.Dir(name)) {
		return target, nil
	}
	parent, err := d.follow(path.Dir(name))
	return path.Join(parent, path.Base(name)), err
}

func (d *disk) has(name string) bool {
	_, err := os.Lstat(filepath.Join(d.dir, filepath.FromSlash(name)))
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

// isDir leaves what is wrong with a file for read to find.
func (d *disk) isDir(name string) (bool, error) {
	info, err := d.root.Stat(d.fromRoot(name))
	if err := machine.Classify(err); machine.Failed(err) {
		return false, err
	}
	return err == nil && info.IsDir(), nil
}

func (d *disk) read(name string) ([]byte, error) {
	target := name
	if !d.plain[name] {
		var err error
		if target, err = d.follow(name); err != nil {
			return nil, err
		}
	}
	// Without O_NONBLOCK, opening a named pipe waits for a writer.
	file, err := d.root.OpenFile(d.fromRoot(target), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, FaultIn(name, "it is a pipe, socket or device, not a regular file", "Remove it from the plugin.")
	case info.Size() > MaxFileBytes:
		return nil, tooLarge(name)
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, MaxFileBytes+1)); err != nil {
		return nil, err
	}
	if content.Len() > MaxFileBytes {
		return nil, tooLarge(name)
	}
	return content.Bytes(), nil
}

func (d *disk) close() { _ = d.root.Close() }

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
	if err = machine.Classify(err); machine.Failed(err) {
		w.err = err
	} else {
		w.faults = append(w.faults, AsFault(name, err))
	}
}

func (w *walker) directory(dir string) {
	if w.visited[dir] {
		return
	}
	w.visited[dir] = true
	entries, err := os.ReadDir(filepath.Join(w.dir, filepath.FromSlash(dir)))
	if err != nil {
		w.failed(dir, err)
	}
	for _, entry := range entries {
		if w.err = cmp.Or(w.err, w.ctx.Err()); w.err != nil || overLimit(Entry, w.files, w.bytes) != nil {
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
	target, err := w.follow(name)
	isDir := false
	if err == nil {
		isDir, err = w.isDir(target)
	}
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
