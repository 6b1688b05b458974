package analyzer

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/worker"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// FindOptions configures Scanner.Find.
type FindOptions struct {
	// SkipNonPlugins ignores a path outside any plugin, and a mod.ts that parses and exports no manifest.
	SkipNonPlugins bool
}

// Found is one plugin's directory, or a path that gave none and why.
type Found struct {
	Path string
	Err  error
}

// Find returns the plugins that paths stand for, each once, in the order given.
//
// A directory without a mod.ts stands for every plugin below it. A file stands
// for the nearest directory above it whose mod.ts exports a manifest, or else
// the outermost that has a mod.ts, up to the root of its repository.
// An archive is an error, but with SkipNonPlugins it is a file like any other.
func (s *Scanner) Find(ctx context.Context, paths []string, options FindOptions) []Found {
	f := &finder{ctx: ctx, scanner: s, options: options, listed: map[string]bool{}, manifests: map[string]modules.Answer{}}
	for _, path := range paths {
		info, err := os.Stat(path)
		if link, linkErr := os.Lstat(path); err != nil && linkErr == nil {
			info, err = link, nil // a broken link is a file of its plugin
		}
		switch {
		case err != nil:
			f.found = append(f.found, Found{path, pathError(path, err)})
		case isArchive(path, info) && !options.SkipNonPlugins:
			// To scan the plugin around it would seem to pass what is in it.
			f.found = append(f.found, Found{path, archiveError(path)})
		case info.IsDir():
			if f.below(filepath.Clean(path), map[string]bool{}) == 0 && !options.SkipNonPlugins {
				f.found = append(f.found, Found{path, noEntryError(path, path, "no mod.ts in it or below it, so it holds no plugin")})
			}
		case f.owner(path) == 0 && !options.SkipNonPlugins:
			err := noEntryError(path, filepath.Dir(path), "no directory above it has a mod.ts, so it belongs to no plugin")
			f.found = append(f.found, Found{path, err})
		}
	}
	return f.found
}

type finder struct {
	ctx       context.Context
	scanner   *Scanner
	options   FindOptions
	found     []Found
	listed    map[string]bool
	manifests map[string]modules.Answer
}

func identity(dir string) string {
	absolute, _ := filepath.Abs(dir)
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	return absolute
}

func (f *finder) add(dir string) int {
	if id := identity(dir); !f.listed[id] {
		f.listed[id] = true
		f.found = append(f.found, Found{Path: dir})
	}
	return 1
}

// below adds the plugins in and under dir, and counts them with the directories it could not read.
func (f *finder) below(dir string, visited map[string]bool) (matches int) {
	if f.hasEntry(dir) && (!f.options.SkipNonPlugins || f.exportsManifest(dir) != modules.No) {
		return f.add(dir)
	}
	id := identity(dir)
	if visited[id] {
		return 0
	}
	visited[id] = true
	entries, err := machine.Retry(f.ctx, func(bool) ([]os.DirEntry, error) {
		entries, err := os.ReadDir(dir)
		return entries, machine.Classify(err)
	})
	if err != nil {
		f.found = append(f.found, Found{dir, pathError(dir, err)})
		return 1
	}
	for _, entry := range entries {
		child := filepath.Join(dir, entry.Name())
		if entry.IsDir() && !source.IsSkippedDir(entry.Name()) {
			matches += f.below(child, visited)
		} else if entry.Type()&fs.ModeSymlink != 0 && f.hasEntry(child) {
			// A link is followed to a plugin, but not off through the rest of the disk.
			matches += f.below(child, visited)
		}
	}
	return matches
}

func (f *finder) owner(file string) int {
	var candidates []string // nearest first
	for dir := filepath.Dir(file); ; dir = filepath.Join(dir, "..") {
		if f.hasEntry(dir) {
			candidates = append(candidates, dir)
		}
		absolute, _ := filepath.Abs(dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || absolute == filepath.Dir(absolute) {
			break
		}
	}
	if len(candidates) == 1 && !f.options.SkipNonPlugins {
		return f.add(candidates[0])
	}
	outermost := ""
	for _, dir := range candidates {
		switch answer := f.exportsManifest(dir); {
		case answer == modules.Yes:
			return f.add(dir)
		case answer == modules.Maybe || !f.options.SkipNonPlugins:
			outermost = dir
		}
	}
	if outermost == "" {
		return 0
	}
	return f.add(outermost)
}

// fail lists dir with an error, and so keeps it from being listed as a plugin.
func (f *finder) fail(dir string, err error) {
	f.listed[identity(dir)] = true
	f.found = append(f.found, Found{dir, pathError(dir, err)})
}

func (f *finder) hasEntry(dir string) bool {
	found, err := hasEntry(dir)
	if machine.Failed(machine.Classify(err)) {
		f.fail(dir, err)
		return true
	}
	return found
}

func (f *finder) exportsManifest(dir string) modules.Answer {
	answer, known := f.manifests[dir]
	if !known {
		var err error
		answer, err = retry(f.ctx, f.scanner, func(pool *worker.Pool) (modules.Answer, error) {
			return modules.EntryExports(f.ctx, dir, "manifest", pool)
		})
		if err != nil {
			answer = modules.Maybe
			f.fail(dir, err)
		}
		f.manifests[dir] = answer
	}
	return answer
}
