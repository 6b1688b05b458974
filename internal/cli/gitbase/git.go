// Package gitbase reads plugins, and the policy, as they were at a git revision.
package gitbase

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// The modes of a tree's entries that are not plain files.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// The tags of `git ls-files -t` for a file that git does not track, and one that a sparse checkout leaves out.
const (
	untrackedTag = "?"
	sparseTag    = "S"
)

type entry struct{ mode, object string }

// Revision is a commit of a repository, beside its working tree. It is safe for concurrent use. Close it.
type Revision struct {
	// Ref is the revision as it was given.
	Ref         string
	ctx         context.Context
	top, commit string
	// committed are the commit's files, and present those of the working tree that git tracks or would. Both are sorted.
	committed, present []string
	// entries describe the committed files, and tags say how git knows each present file.
	entries map[string]entry
	tags    map[string]string

	mu sync.Mutex
	// scratch holds the copies. copied is by file, and unchanged by directory.
	scratch           string
	copied, unchanged map[string]bool
}

// Open finds ref in the repository of the working directory or, if path is outside that, in path's.
func Open(ctx context.Context, ref, path string) (*Revision, error) {
	r := &Revision{
		Ref: ref, ctx: ctx, top: topOf("."),
		entries: map[string]entry{}, tags: map[string]string{}, copied: map[string]bool{}, unchanged: map[string]bool{},
	}
	if _, inside := r.nameOf(path); !inside {
		r.top = topOf(path)
		if r.top == "" {
			return nil, fmt.Errorf("%s is not in a git repository", path)
		}
	}
	commit, err := r.git("rev-parse", "--quiet", "--verify", "--end-of-options", ref+"^{commit}")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 || err == nil && strings.HasPrefix(commit, "^") {
		return nil, r.missing()
	} else if err != nil {
		return nil, err
	}
	r.commit = strings.TrimSpace(commit)
	tree, err := r.list("ls-tree", "-r", "-z", r.commit)
	if err != nil {
		return nil, err
	}
	for _, line := range tree {
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		r.committed, r.entries[name] = append(r.committed, name), entry{fields[0], fields[2]}
	}
	slices.Sort(r.committed)
	tagged, err := r.list("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
	for _, line := range tagged {
		tag, name, _ := strings.Cut(line, " ")
		r.present, r.tags[name] = append(r.present, name), tag
	}
	slices.Sort(r.present)
	return r, err
}

// missing says how to get the revision.
func (r *Revision) missing() error {
	err := fmt.Errorf("the repository in %s has no commit %q", r.top, r.Ref)
	if strings.HasPrefix(r.Ref, "-") {
		return err
	}
	isHex := strings.Trim(r.Ref, "0123456789abcdef") == ""
	fetch := "origin " + r.Ref + ":" + r.Ref
	if branch, isRemote := strings.CutPrefix(r.Ref, "origin/"); isRemote {
		fetch = "origin " + branch + ":refs/remotes/" + r.Ref
	} else if isHex && len(r.Ref) >= 40 {
		fetch = "origin " + r.Ref
	}
	isRelative := strings.ContainsAny(r.Ref, "~^@") || isHex && len(r.Ref) < 40
	switch shallow, _ := r.git("rev-parse", "--is-shallow-repository"); {
	case shallow == "true\n" && isRelative:
		return fmt.Errorf("%w. It is a shallow clone: run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`", err)
	case shallow == "true\n":
		return fmt.Errorf("%w. It is a shallow clone: run `git fetch --depth=1 %s`, or give actions/checkout `fetch-depth: 0`", err, fetch)
	case isRelative:
		return err
	}
	return fmt.Errorf("%w. If only the remote has it, run `git fetch %s`", err, fetch)
}

func topOf(path string) string {
	dir, _ := filepath.Abs(path)
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		} else if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// nameOf returns git's name for a path, which need not exist. The top's is ".".
func (r *Revision) nameOf(path string) (name string, inside bool) {
	top, err := os.Stat(r.top)
	absolute, _ := filepath.Abs(path)
	for dir := absolute; err == nil; dir = filepath.Dir(dir) {
		// The outermost, since a link in the tree may lead back to its top.
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, top) {
			name, _ = filepath.Rel(dir, absolute)
			inside = true
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return filepath.ToSlash(name), inside
}

// command is for git's plumbing. The repository may have come with a plugin,
// so nothing that its config names is run, and nothing is fetched.
func (r *Revision) command(args ...string) (*exec.Cmd, *bytes.Buffer) {
	command, stderr := exec.CommandContext(r.ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...), &bytes.Buffer{}
	command.Dir, command.Stderr = r.top, stderr
	command.Env = append(command.Environ(), "GIT_ALLOW_PROTOCOL=none", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1")
	return command, stderr
}

func (r *Revision) git(args ...string) (string, error) {
	command, stderr := r.command(args...)
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w\n%s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}

func (r *Revision) list(args ...string) ([]string, error) {
	out, err := r.git(args...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}

// below returns the part of a sorted list of names that is inside dir.
func below(sorted []string, dir string) []string {
	if dir == "." {
		return sorted
	}
	start, _ := slices.BinarySearch(sorted, dir+"/")
	end, _ := slices.BinarySearch(sorted, dir+"0") // "0" follows "/"
	return sorted[start:end]
}
