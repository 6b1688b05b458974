package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/datadir/jsonfile"
	"github.com/triggerfish/triggerfish/internal/gate"
	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
	"github.com/triggerfish/triggerfish/internal/reef/registry"
)

// judge gives submissions their verdicts.
type judge struct {
	dir     string
	scanner *analyzer.Scanner
	indexed map[string]indexedVersion
}

// fault is a kind of bad submission that the scan knows nothing of.
type fault struct{ id, file, help string }

func layoutFault() fault {
	return fault{"reef-layout", catalog.ModFile, "a submission is plugins/<name>/<version>/ with mod.ts and metadata.json, as `triggerfish plugin publish` writes it"}
}

func changedFault() fault {
	return fault{"reef-version-changed", catalog.ModFile, "restore the published file, and submit the change as a new version"}
}

func metadataFault() fault {
	return fault{"reef-metadata", catalog.MetadataFile, "make metadata.json agree with mod.ts, or let `triggerfish plugin publish` write it"}
}

// one judges the directory that at names.
func (j judge) one(ctx context.Context, at catalog.Entry) (Verdict, error) {
	old, indexed := j.indexed[catalog.ID(at)]
	// The name and version were read from the disk, so they are safe as a path even if invalid.
	scan := &analyzer.Result{Path: filepath.Join(j.dir, filepath.FromSlash(catalog.Dir(at))), OK: true}
	failed := func(kind fault, cause error) (Verdict, error) {
		location := analyzer.Location{File: kind.file, Line: 1, Column: 1, EndLine: 1, EndColumn: 1}
		scan.Problems = append(scan.Problems, analyzer.Remark{ID: kind.id, Location: location, Message: cause.Error(), Help: kind.help})
		return Verdict{Entry: Entry(at), Status: Failed, Reason: cause.Error(), Scan: scan}, nil
	}
	yanked := func(cause error) (Verdict, error) {
		return Verdict{Entry: Entry(old.Entry), Status: Yanked, Reason: cause.Error()}, nil
	}

	modTS, err := j.readMod(ctx, at)
	if machine.Failed(err) || ctx.Err() != nil {
		return Verdict{}, cmp.Or(ctx.Err(), err)
	} else if err != nil {
		return failed(layoutFault(), err)
	}
	checksum := plugin.Checksum(modTS)
	if indexed && checksum != old.Checksum {
		return failed(changedFault(), fmt.Errorf("mod.ts changed after it was indexed: its checksum was %s, and is now %s%s",
			old.Checksum, checksum, plugin.ChecksumHint(modTS, old.Checksum)))
	}
	if err := cmp.Or(catalog.Check(at), checkEncoding(modTS)); err != nil && indexed {
		return yanked(err)
	} else if err != nil {
		return failed(layoutFault(), err)
	}

	// A client gets mod.ts alone, so that is what must pass.
	if scan, err = policy.For(j.scanner, policy.Subject{Origin: policy.FromRegistry}).ScanFiles(ctx, scan.Path, map[string][]byte{catalog.ModFile: modTS}); err != nil {
		return Verdict{}, err
	}
	if cause := gate.Unfetched(scan); cause != nil && indexed {
		return Verdict{}, fmt.Errorf("%s could not be checked: %w", catalog.ID(at), cause) // which is no reason to yank it
	}
	if err := gate.Check(scan); err != nil && indexed {
		return yanked(err)
	} else if err != nil {
		return Verdict{Entry: Entry(at), Status: Failed, Reason: err.Error(), Scan: scan}, nil
	}

	// A version that is out already is not yanked for a secret: that would stop its users, and take nothing back.
	if err := secretFinding(scan); err != nil && !indexed {
		return Verdict{Entry: Entry(at), Status: Failed, Reason: err.Error(), Scan: scan}, nil
	}

	declared := scan.Manifest
	entry, err := j.readMetadata(ctx, at, declared, modTS, checksum)
	if machine.Failed(err) || ctx.Err() != nil {
		return Verdict{}, cmp.Or(ctx.Err(), err)
	} else if err != nil {
		// An entry that was wrong when it was indexed is no fault of today's change.
		if indexed && cmp.Or(catalog.Agrees(old.Entry, declared), checkDate(old.PublishedAt)) != nil {
			return yanked(err)
		}
		return failed(metadataFault(), err)
	}
	entry.PublishedAt = cmp.Or(entry.PublishedAt, old.PublishedAt, now())
	switch {
	case old.listed:
		return Verdict{Entry: Entry(entry), Status: Listed}, nil
	case len(scan.Findings)+len(scan.Waived) > 0:
		return Verdict{Entry: Entry(entry), Status: Added, Scan: scan}, nil
	}
	return Verdict{Entry: Entry(entry), Status: Added}, nil
}

func (j judge) readMod(ctx context.Context, at catalog.Entry) ([]byte, error) {
	dir := catalog.Dir(at)
	if info, err := os.Lstat(filepath.Join(j.dir, filepath.FromSlash(dir))); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a link or a file, not a directory", dir)
	}
	if at.Version == "" {
		return nil, errors.New("mod.ts is not in a directory named after its version")
	}
	return j.read(ctx, at, catalog.ModFile, catalog.MaxModSize)
}

func (j judge) read(ctx context.Context, at catalog.Entry, file string, limit int64) ([]byte, error) {
	data, err := machine.Retry(ctx, func(bool) ([]byte, error) {
		return registry.ReadFile(j.dir, path.Join(catalog.Dir(at), file), limit)
	})
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", file, err)
	}
	return data, nil
}

// readMetadata returns the submission's entry, with its checksum and description filled in.
func (j judge) readMetadata(ctx context.Context, at catalog.Entry, m *plugin.Manifest, modTS []byte, checksum string) (catalog.Entry, error) {
	var entry catalog.Entry
	data, err := j.read(ctx, at, catalog.MetadataFile, catalog.MaxMetadataSize)
	if err != nil {
		return entry, err
	}
	if err := jsonfile.Decode(data, &entry); err != nil {
		return entry, fmt.Errorf("reading metadata.json: %w", err)
	}
	entry = catalog.Normalize(entry)
	entry.Checksum, entry.Description = cmp.Or(entry.Checksum, checksum), cmp.Or(entry.Description, m.Description)

	var faults []string
	if entry.Name != at.Name || entry.Version != at.Version {
		faults = append(faults, fmt.Sprintf("it describes %q, in the directory of %s", catalog.ID(entry), catalog.ID(at)))
	}
	if entry.Checksum != checksum {
		faults = append(faults, fmt.Sprintf("its checksum is %q, and that of mod.ts is %q%s", entry.Checksum, checksum, plugin.ChecksumHint(modTS, entry.Checksum)))
	}
	for _, err := range []error{catalog.Agrees(entry, m), checkDate(entry.PublishedAt)} {
		if err != nil {
			faults = append(faults, err.Error())
		}
	}
	if faults != nil {
		return entry, fmt.Errorf("metadata.json is wrong: %s", strings.Join(faults, "; "))
	}
	return entry, nil
}

// checkEncoding refuses the UTF-16 that the scan would read, since the agent's own client cannot.
func checkEncoding(modTS []byte) error {
	if !utf8.Valid(modTS) {
		return errors.New("mod.ts is not UTF-8: save it as UTF-8")
	}
	return nil
}

func checkDate(publishedAt string) error {
	if _, err := time.Parse(time.RFC3339, publishedAt); err != nil && publishedAt != "" {
		return fmt.Errorf("publishedAt is %q, not an RFC 3339 time such as 2026-01-31T12:00:00Z", publishedAt)
	}
	return nil
}
