package gitbase

import (
	"bufio"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// readBlobs gives use the start of each file, as it is stored: no filter and no attribute of the repository applies.
func (r *Revision) readBlobs(names []string, use func(name string, content []byte) error) error {
	var objects strings.Builder
	for _, name := range names {
		objects.WriteString(r.entries[name].object + "\n")
	}
	command, stderr := r.command("cat-file", "--batch")
	command.Stdin = strings.NewReader(objects.String())
	pipe, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return err
	}
	defer func() { _, _ = pipe.Close(), command.Wait() }()
	out := bufio.NewReader(pipe)
	for _, name := range names {
		var object string
		var size int
		if _, err := fmt.Fscanf(out, "%s blob %d\n", &object, &size); err != nil {
			_, _ = pipe.Close(), command.Wait()
			return fmt.Errorf("git cannot read %s at %s. In a partial clone, fetch that revision without a filter\n%s",
				name, r.Ref, strings.TrimSpace(stderr.String()))
		}
		content := make([]byte, min(size, source.MaxFileBytes+1))
		if _, err := io.ReadFull(out, content); err != nil {
			return err
		} else if _, err := out.Discard(size - len(content) + 1); err != nil {
			return err
		} else if err := use(name, content); err != nil {
			return err
		}
	}
	return nil
}

// copyOf returns where a name's copy goes. The top keeps its own name, since it may be a plugin.
func (r *Revision) copyOf(name string) string {
	return filepath.Join(r.scratch, filepath.Base(r.top), filepath.FromSlash(name))
}

// copyOut writes a directory of the revision to disk, once, and returns where.
func (r *Revision) copyOut(dir string) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var err error
	if r.scratch == "" {
		if r.scratch, err = os.MkdirTemp("", "triggerfish-base-"); err != nil {
			return "", err
		}
	}
	names := slices.Clone(below(r.committed, dir))
	names = slices.DeleteFunc(names, func(name string) bool { return r.copied[name] || r.entries[name].mode == submoduleMode })
	if err := os.MkdirAll(r.copyOf("."), 0o700); err != nil || len(names) == 0 {
		return r.copyOf(dir), err
	}
	root, err := os.OpenRoot(r.copyOf("."))
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	return r.copyOf(dir), r.readBlobs(names, func(name string, content []byte) error {
		r.copied[name] = true
		if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		} else if r.entries[name].mode == linkMode {
			return root.Symlink(string(content), name)
		}
		return root.WriteFile(name, content, 0o600)
	})
}

// Close deletes the copies.
func (r *Revision) Close() error { return os.RemoveAll(r.scratch) }

// IsUnchanged reports whether a plugin has the same files as at the revision, but for those that git ignores.
func (r *Revision) IsUnchanged(pair Pair, root string) bool {
	if pair.Was == "" || pair.Now != pair.Was {
		return false
	}
	dir := r.scope(pair.Was, root)
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.unchanged[dir]; !known {
		names := below(r.committed, dir)
		r.unchanged[dir] = slices.Equal(names, below(r.present, dir)) && !slices.ContainsFunc(names, r.isEdited)
	}
	return r.unchanged[dir]
}

// isEdited works out a file's object name as git would, and compares it with the committed name.
func (r *Revision) isEdited(name string) bool {
	was, full := r.entries[name], filepath.Join(r.top, filepath.FromSlash(name))
	info, err := os.Lstat(full)
	var content []byte
	switch {
	case err != nil:
	case was.mode == linkMode:
		var target string
		target, err = os.Readlink(full)
		content = []byte(target)
	case info.Mode().IsRegular() && info.Size() <= source.MaxFileBytes:
		content, err = os.ReadFile(full)
	default:
		return true
	}
	hash := sha1.New()
	if len(was.object) == 2*sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00%s", len(content), content)
	return err != nil || fmt.Sprintf("%x", hash.Sum(nil)) != was.object
}
