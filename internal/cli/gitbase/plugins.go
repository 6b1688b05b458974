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

func (r *Revision) hadPlugin(dir string) bool { return r.modeOf(path.Join(dir, source.Entry)) != "" }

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
	for _, file := range r.entriesIn(dir) {
		plugin := path.Dir(file.name)
		if path.Base(file.name) != source.Entry || slices.ContainsFunc(strings.Split(plugin, "/"), source.IsSkippedDir) {
			continue
		}
		isPart := false
		for above := plugin; above != dir && !isPart; {
			above = path.Dir(above)
			isPart = r.hadPlugin(above)
		}
		if _, err := os.Lstat(filepath.Join(r.top, file.name)); !isPart && err != nil && r.tags[file.name] != sparseTag {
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

// GoneFrom returns those in or below a directory, which need not be there any more.
func (r *Revision) GoneFrom(dir string) (gone []Gone) {
	if top, inside := r.nameOf(dir); inside {
		for _, name := range r.goneFrom(top) {
			below, _ := filepath.Rel(top, name)
			gone = append(gone, Gone{name, filepath.Join(dir, below)})
		}
	}
	return gone
}

// scope returns the directory whose files can matter to a plugin. root is a monorepo's, or empty.
func (r *Revision) scope(plugin, root string) string {
	if root == "" {
		return plugin
	} else if name, inside := r.nameOf(root); inside && (name == plugin || isAbove(name, plugin)) {
		return name
	}
	return "."
}

// IsUnchanged reports whether a plugin is as it was.
func (r *Revision) IsUnchanged(pair Pair, root string) bool {
	return pair.Was != "" && pair.Now == pair.Was && r.isUnchanged(r.scope(pair.Was, root))
}

// Copy writes a plugin of the revision to disk. It returns its directory, and that which stands for root.
func (r *Revision) Copy(plugin, root string) (dir, rootCopy string, err error) {
	rootCopy, err = r.copyOut(r.scope(plugin, root))
	if root == "" {
		return rootCopy, "", err
	}
	return r.copyOf(plugin), rootCopy, err
}
