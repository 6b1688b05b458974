package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/gate"
	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
	"github.com/triggerfish/triggerfish/internal/reef/signing"
)

const maxIndexTries = 3

// IndexOptions configures Index.
type IndexOptions struct {
	// Check validates everything and writes nothing.
	Check bool
	// Key, unless it is nil, is the file of a minisign secret key without a password, to sign the catalog with.
	Key []byte
	// Scanner is left open. The default parses in this process: see analyzer.Options.Worker for the risk.
	Scanner *analyzer.Scanner
	// Progress, if set, is called after each submission, by one goroutine at a time.
	Progress func(done, total int)
}

// Status is what Index made of one version.
type Status string

// The statuses of a Verdict.
const (
	// Added is a good submission that the catalog did not list.
	Added Status = "added"
	// Listed is an indexed version that is still good.
	Listed Status = "listed"
	// Yanked is an indexed version that fails today's rules, or whose directory is gone.
	Yanked Status = "yanked"
	// Failed is a bad new submission, or a change to an indexed version. It keeps the catalog from being written.
	Failed Status = "failed"
)

// Verdict is the outcome for one version.
type Verdict struct {
	// Entry has at least the name and version of the directory.
	Entry  Entry
	Status Status
	// Reason explains Yanked and Failed.
	Reason string
	// Scan is set for a Failed or Added version that has findings, waived or not, or
	// problems. Faults of the submission are problems whose IDs start with "reef-".
	Scan *analyzer.Result
}

// IndexReport is what Index found.
type IndexReport struct {
	// Verdicts are by name, then from old to new.
	Verdicts []Verdict
	// Catalog is the path of catalog.json. It is not Written when it would not change.
	Catalog string
	Written bool
	// Signed tells that a signature was written. A signature that is still good is kept.
	Signed bool
	// Warnings tell of a signature that is out of date, of pre-releases that the agent's own client would choose,
	// and of new versions that lack the author or the tags of the one before.
	Warnings []string
}

// OK reports whether no version Failed.
func (r *IndexReport) OK() bool {
	return !slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return v.Status == Failed })
}

// Index validates and rescans every submission under dir/plugins and, if the report is OK, writes the
// catalog. Bad submissions are verdicts, not errors. Runs that write to one registry take turns.
func Index(ctx context.Context, dir string, options IndexOptions) (*IndexReport, error) {
	var key *signing.Key
	var err error
	if options.Key != nil {
		if key, err = signing.ParseKey(options.Key); err != nil {
			return nil, err
		}
	}
	if !options.Check {
		unlock, err := lockCatalog(ctx, dir)
		if err != nil {
			return nil, fmt.Errorf("locking the registry: %w", err)
		}
		defer unlock()
	}
	for tries := 1; ; tries++ {
		if report, err := index(ctx, dir, options, key); !errors.Is(err, errOvertaken) || tries == maxIndexTries {
			return report, err
		}
	}
}

func index(ctx context.Context, dir string, options IndexOptions, key *signing.Key) (*IndexReport, error) {
	report := &IndexReport{Catalog: filepath.Join(dir, filepath.FromSlash(catalog.Path))}
	// The catalog comes first: a version that it gained after the directories were listed would seem deleted.
	old, err := readCatalog(dir)
	if err != nil {
		return nil, fmt.Errorf("reading %s, which holds the checksums of published versions: %w", report.Catalog, err)
	}
	submissions, err := findSubmissions(dir)
	if err != nil {
		return nil, err
	}
	judge := judge{dir: dir, scanner: orDefault(options.Scanner), indexed: indexedVersions(old.Catalog)}
	if operator, err := gate.Policy(judge.scanner); err != nil {
		return nil, err
	} else if err := operator.CheckOutside(filepath.Join(dir, catalog.PluginsDir)); err != nil {
		return nil, err
	}
	if report.Verdicts, err = judge.all(ctx, submissions, options.Progress); err != nil {
		return nil, err
	}
	// A deleted version keeps its checksum on record, or it could come back with other bytes.
	gone := maps.Clone(judge.indexed)
	for _, submission := range submissions {
		delete(gone, catalog.ID(submission))
	}
	for _, version := range gone {
		verdict := Verdict{Entry: version.Entry, Status: Yanked, Reason: "its directory was removed from the registry"}
		report.Verdicts = append(report.Verdicts, verdict)
	}
	slices.SortStableFunc(report.Verdicts, func(a, b Verdict) int { return catalog.Compare(a.Entry, b.Entry) })
	next := report.nextCatalog()
	if options.Check || !report.OK() {
		return report, nil
	}
	if err := ctx.Err(); err != nil { // once the writes have begun, they finish
		return nil, err
	}
	if err := report.write(next, old, key); err != nil {
		return nil, err
	}
	return report, nil
}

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
