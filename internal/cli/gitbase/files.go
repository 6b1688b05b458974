package gitbase

import (
	"bufio"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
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
func (r *Revision) readBlobs(files []entry, use func(entry, []byte) error) error {
	var objects strings.Builder
	for _, file := range files {
		objects.WriteString(file.object + "\n")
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
	for _, file := range files {
		var object string
		var size int
		if _, err := fmt.Fscanf(out, "%s blob %d\n", &object, &size); err != nil {
			_, _ = pipe.Close(), command.Wait()
			return fmt.Errorf("git cannot read %s at %s. In a partial clone, fetch that revision without a filter\n%s", file.name, r.Ref, strings.TrimSpace(stderr.String()))
		}
		content := make([]byte, min(size, source.MaxFileBytes+1))
		if _, err := io.ReadFull(out, content); err != nil {
			return err
		} else if _, err := out.Discard(size - len(content) + 1); err != nil {
			return err
		} else if err := use(file, content); err != nil {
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
	files := slices.DeleteFunc(slices.Clone(r.entriesIn(dir)), func(file entry) bool { return r.copied[file.name] || file.mode == submoduleMode })
	if err := os.MkdirAll(r.copyOf("."), 0o700); err != nil || len(files) == 0 {
		return r.copyOf(dir), err
	}
	root, err := os.OpenRoot(r.copyOf("."))
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	return r.copyOf(dir), r.readBlobs(files, func(file entry, content []byte) error {
		r.copied[file.name] = true
		if err := root.MkdirAll(path.Dir(file.name), 0o700); err != nil {
			return err
		} else if file.mode == linkMode {
			return root.Symlink(string(content), file.name)
		}
		return root.WriteFile(file.name, content, 0o600)
	})
}

// Close deletes the copies.
func (r *Revision) Close() error { return os.RemoveAll(r.scratch) }

// isUnchanged reports whether a directory has the same files as at the revision, but for those that git ignores.
func (r *Revision) isUnchanged(dir string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	same, known := r.unchanged[dir]
	if !known {
		same = slices.EqualFunc(r.entriesIn(dir), below(r.present, dir, func(name string) string { return name }), func(was entry, now string) bool {
			return was.name == now && r.stillHolds(was)
		})
		r.unchanged[dir] = same
	}
	return same
}

// stillHolds works out a file's object name, as git would.
func (r *Revision) stillHolds(was entry) bool {
	full := filepath.Join(r.top, filepath.FromSlash(was.name))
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
		err = errors.ErrUnsupported
	}
	hash := sha1.New()
	if len(was.object) == 2*sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00%s", len(content), content)
	return err == nil && fmt.Sprintf("%x", hash.Sum(nil)) == was.object
}
