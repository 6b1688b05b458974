package publish

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/triggerfish/triggerfish/internal/datadir/atomicfile"
	"github.com/triggerfish/triggerfish/internal/datadir/jsonfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
)

// write creates the version's directory in one step. Of two writers, the second finds the first's files.
func (s *Submission) write(options Options, modTS []byte) error {
	metadata, err := jsonfile.Encode(catalog.Entry(s.Entry))
	if err != nil {
		return err
	}
	s.Out = options.Out
	if s.Out == "" {
		if s.Out, err = os.MkdirTemp("", "triggerfish-publish-"); err != nil {
			return err
		}
	}
	s.Dir = filepath.Join(s.Out, filepath.FromSlash(catalog.Dir(catalog.Entry(s.Entry))))
	staged := filepath.Join(filepath.Dir(s.Dir), ".tmp-"+rand.Text())
	defer func() { _ = os.RemoveAll(staged) }()
	if err := atomicfile.Write(filepath.Join(staged, catalog.ModFile), modTS); err != nil {
		return err
	}
	if err := atomicfile.Write(filepath.Join(staged, catalog.MetadataFile), metadata); err != nil {
		return err
	}
	if err := os.Rename(staged, s.Dir); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return s.keepExisting(options, modTS, metadata)
}

// keepExisting accepts a version that is already there with the same bytes, and completes it if it lacks metadata.
func (s *Submission) keepExisting(options Options, modTS, metadata []byte) error {
	existing, err := os.ReadFile(filepath.Join(s.Dir, catalog.ModFile))
	if err != nil {
		return fmt.Errorf("%s already exists, but is not a submission: %w", s.Dir, err)
	}
	if !bytes.Equal(existing, modTS) {
		advice := cmp.Or(plugin.ChecksumHint(modTS, plugin.Checksum(existing)), ": raise manifest.version")
		return fmt.Errorf("%s already exists in %s with other bytes, and a version is never overwritten%s", catalog.ID(catalog.Entry(s.Entry)), s.Out, advice)
	}
	metadataPath := filepath.Join(s.Dir, catalog.MetadataFile)
	var kept catalog.Entry
	if err := jsonfile.Read(metadataPath, &kept); errors.Is(err, fs.ErrNotExist) {
		return atomicfile.Write(metadataPath, metadata)
	} else if err != nil {
		return err
	}
	kept = catalog.Normalize(kept)
	if options.Author != "" && s.Entry.Author != kept.Author || len(options.Tags) > 0 && !slices.Equal(s.Entry.Tags, kept.Tags) {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s keeps its author and tags: edit it to change them", metadataPath))
	}
	s.Kept = true
	s.Entry.Author, s.Entry.Tags, s.Entry.PublishedAt = kept.Author, kept.Tags, cmp.Or(kept.PublishedAt, s.Entry.PublishedAt)
	return nil
}
