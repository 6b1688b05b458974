package gitbase

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Pair is a plugin of the working tree and of the revision, by git's names. One of the two may be empty.
type Pair struct{ Now, Was string }

// Pairs finds what each of the plugins in dirs was, in their order.
func (r *Revision) Pairs(dirs []string) ([]Pair, error) {
	pairs, anyNew := make([]Pair, len(dirs)), false
	for i, dir := range dirs {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			pairs[i].Now, _ = r.nameOf(resolved)
		}
		if pairs[i].Now != "" && r.hadPlugin(pairs[i].Now) {
			pairs[i].Was = pairs[i].Now
		} else {
			anyNew = true
		}
	}
	if !anyNew {
		return pairs, nil
	}
	renamed, err := r.renames()
	gone := r.goneFrom(".")
	take := func(isIt func(now, was string) bool) {
		for i, pair := range pairs {
			if at := slices.IndexFunc(gone, func(was string) bool { return isIt(pair.Now, was) }); at >= 0 && pair.Was == "" && pair.Now != "" {
				pairs[i].Was = gone[at]
				gone = slices.Delete(gone, at, at+1)
			}
		}
	}
	take(func(now, was string) bool { return path.Base(now) == path.Base(was) })
	take(func(now, was string) bool { return renamed[now] == was })
	return pairs, err
}

func (r *Revision) hadPlugin(dir string) bool {
	return r.entries[path.Join(dir, source.Entry)].mode != ""
}

// renames maps each directory whose mod.ts git takes for a renamed one to where that was.
func (r *Revision) renames() (map[string]string, error) {
	fields, err := r.list("diff-index", "--cached", "-M", "--diff-filter=R", "--name-status", "-z", r.commit, "--", ":(glob)**/"+source.Entry)
	renamed := map[string]string{}
	for rename := range slices.Chunk(fields, 3) {
		renamed[path.Dir(rename[2])] = path.Dir(rename[1])
	}
	return renamed, err
}

// goneFrom returns the plugins that the revision has in or below dir, and the working tree lacks.
func (r *Revision) goneFrom(dir string) (gone []string) {
	for _, file := range below(r.committed, dir) {
		plugin := path.Dir(file)
		if path.Base(file) != source.Entry || slices.ContainsFunc(strings.Split(plugin, "/"), source.IsSkippedDir) {
			continue
		}
		isPart := false
		for above := plugin; above != dir && !isPart; {
			above = path.Dir(above)
			isPart = r.hadPlugin(above)
		}
		if _, err := os.Lstat(filepath.Join(r.top, file)); !isPart && err != nil && r.tags[file] != sparseTag {
			gone = append(gone, plugin)
		}
	}
	return gone
}

// Gone is a plugin that only the revision has in its place.
type Gone struct {
	// Name is git's, and Path starts as the path that it was found under.
	Name, Path string
}

// GoneFrom returns the deleted plugins in or below a directory, which need not be there any more.
func (r *Revision) GoneFrom(dir string) (gone []Gone) {
	if top, inside := r.nameOf(dir); inside {
		for _, name := range r.goneFrom(top) {
			relative, _ := filepath.Rel(top, name)
			gone = append(gone, Gone{name, filepath.Join(dir, relative)})
		}
	}
	return gone
}

// scope returns the directory whose files can matter to a plugin. root is a monorepo's, or empty.
func (r *Revision) scope(plugin, root string) string {
	if root == "" {
		return plugin
	} else if name, inside := r.nameOf(root); inside && (name == plugin || strings.HasPrefix(plugin, name+"/")) {
		return name
	}
	return "."
}

// Copy writes a plugin of the revision to disk. It returns the copies of its directory and of root.
func (r *Revision) Copy(plugin, root string) (dir, rootCopy string, err error) {
	rootCopy, err = r.copyOut(r.scope(plugin, root))
	if root == "" {
		return rootCopy, "", err
	}
	return r.copyOf(plugin), rootCopy, err
}
