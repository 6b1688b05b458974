package reef

import (
	"context"
	"fmt"
	"time"

	"github.com/triggerfish/triggerfish/internal/datadir/installed"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
)

// candidate is a plugin that has passed the scan, on its way into the data directory.
type candidate struct {
	Installation
	modTS  []byte
	wanted InstallOptions
	// record says where it is from. place fills in the rest.
	record installed.Record
	// yanked are the versions that its registry has withdrawn.
	yanked []catalog.Unlisted
	// inPlace tells that its source is the installed directory itself, so only the record is written.
	inPlace bool
}

// place installs the candidate, unless a guard refuses.
func (c *candidate) place(ctx context.Context, options Options) (*Installation, error) {
	c.record.PluginName, c.record.Version, c.record.ContentHash = c.Entry.Name, c.Entry.Version, c.Entry.Checksum
	c.record.RecordedAt, c.record.Pinned = time.Now().UTC().Format(time.RFC3339), c.wanted.Pin

	// The guards run under the lock, so that they judge the very version that is replaced.
	store, err := installed.Lock(ctx, options.DataDir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = store.Close() }()
	current, err := inspect(ctx, c.Dir)
	if err == nil {
		err = c.guard(ctx, current, options)
	}
	if err != nil {
		return nil, err
	}
	switch {
	case !c.Kept && c.inPlace:
		err = store.Amend(c.Entry.Name, c.record)
	case !c.Kept:
		err = store.Put(c.record, c.modTS)
	case current.record != nil && c.amended(*current.record) != *current.record:
		err = store.Amend(c.Entry.Name, c.amended(*current.record))
	}
	if err != nil {
		return nil, fmt.Errorf("installing %s: %w", catalog.ID(catalog.Entry(c.Entry)), err)
	}
	return &c.Installation, nil
}
