package publish

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
)

// findSubmissions returns the name and version of whatever stands where a
// submission would, valid or not. A misplaced one has an empty name or version.
func findSubmissions(dir string) ([]catalog.Entry, error) {
	root := filepath.Join(dir, catalog.PluginsDir)
	names, err := candidates(root)
	if err != nil {
		return nil, err
	}
	var submissions []catalog.Entry
	for _, name := range names {
		if !name.IsDir() {
			submissions = append(submissions, catalog.Entry{Name: name.Name()})
			continue
		}
		versions, err := candidates(filepath.Join(root, name.Name()))
		if err != nil {
			return nil, err
		}
		for _, version := range versions {
			// Beside the catalog a site may keep other files, but not a plugin named "index".
			if name.Name() == "index" && !hasMod(filepath.Join(root, name.Name(), version.Name())) {
				continue
			}
			submission := catalog.Entry{Name: name.Name()}
			if !version.Type().IsRegular() {
				submission.Version = version.Name()
			}
			submissions = append(submissions, submission)
		}
	}
	return submissions, nil
}

// candidates leaves out hidden names, and files such as a README or the catalog that are no part of a submission.
func candidates(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return strings.HasPrefix(entry.Name(), ".") || entry.Name() != catalog.ModFile && isFile(dir, entry)
	}), machine.Classify(err)
}

// isFile counts a link to one.
func isFile(dir string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	target, err := os.Stat(filepath.Join(dir, entry.Name()))
	return err == nil && target.Mode().IsRegular()
}

func hasMod(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, catalog.ModFile))
	return err == nil || machine.Failed(machine.Classify(err)) // reading it will tell
}
