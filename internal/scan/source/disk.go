package source

import (
	"bytes"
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
	// plain holds the names that were seen as regular files with no link on the way, which need no second look.
	plain map[string]bool
	// dirs has what follow made of directories.
	dirs map[string]string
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
	return &disk{dir: resolved, root: root, within: within(filepath.ToSlash(below)), plain: map[string]bool{}, dirs: map[string]string{}}, nil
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
	target, err := filepath.EvalSymlinks(filepath.Join(d.dir, filepath.FromSlash(name)))
	if err = machine.Classify(err); machine.Failed(err) {
		return "", err
	} else if err != nil {
		if info, linkErr := d.lstat(name); machine.Failed(machine.Classify(linkErr)) {
			return "", machine.Failure(linkErr)
		} else if linkErr == nil && info.Mode()&fs.ModeSymlink != 0 {
			return "", FaultIn(name, "the link is broken or part of a loop", "Replace the link with the file itself, or remove it.")
		}
		if isMissing(err) {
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
	// Most names that an import is tried as are not there or are no link, which one call can tell.
	info, err := d.lstat(name)
	if isMissing(err) || err == nil && info.IsDir() {
		return "", fs.ErrNotExist
	} else if err == nil && info.Mode().IsRegular() {
		if parent, err := d.followDir(path.Dir(name)); err == nil {
			name, _ = d.Join(parent, path.Base(name))
			d.plain[name] = true
			return name, nil
		}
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
	parent, err := d.followDir(path.Dir(name))
	return path.Join(parent, path.Base(name)), err
}

func (d *disk) followDir(dir string) (target string, err error) {
	if d.dirs[dir] == "" {
		d.dirs[dir], err = d.follow(dir)
	}
	return d.dirs[dir], err
}

func (d *disk) has(name string) bool {
	_, err := d.lstat(name)
	return !isMissing(err)
}

func (d *disk) lstat(name string) (fs.FileInfo, error) {
	return os.Lstat(filepath.Join(d.dir, filepath.FromSlash(name)))
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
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
