package reef

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/reef/catalog"
	"github.com/triggerfish/triggerfish/internal/reef/installed"
)

// guard weighs next against the installed plugin, and refuses what options don't allow.
func (c *Client) guard(ctx context.Context, current onDisk, next *Installation, options InstallOptions) error {
	scan, err := current.scan(ctx, c.options.Scanner)
	if err != nil {
		return err
	}
	next.Previous, next.WasPinned = current.version(scan), current.record != nil && current.record.Pinned
	if current.localWork == "" {
		same := current.record.ContentHash == next.Entry.Checksum
		newer := options.Version == "" && !options.Force && catalog.CompareVersions(next.Previous, next.Entry.Version) > 0
		if next.Kept = same || newer; next.Kept {
			return nil
		}
	}
	next.Changes = compare(scan, next.Scan)
	asksMore, losesKey := slices.ContainsFunc(next.Changes, func(c Change) bool { return c.AsksMore }), c.losesKey(current.record)
	if current.record != nil && current.record.Registry != "" && current.record.Registry != c.registry.String() {
		next.Changes = append(next.Changes, Change{Kind: "registry", From: current.record.Registry, To: c.registry.String()})
	}
	if losesKey {
		next.Changes = append(next.Changes, Change{Kind: "key", From: current.record.Key, To: c.registry.Key(), AsksMore: true})
	}

	refusal := &RefusedError{
		Installation: *next,
		NeedsYes:     !options.Yes && (asksMore || losesKey),
		NeedsForce:   !options.Force && current.localWork != "",
	}
	var reasons []string
	if refusal.NeedsForce {
		reasons = append(reasons, fmt.Sprintf("the installed plugin %s, so replacing it needs --force", current.localWork))
	}
	if refusal.NeedsYes && losesKey {
		reasons = append(reasons, "the installed version was signed with a key that the policy does not give for this registry, so replacing it needs --yes")
	}
	if refusal.NeedsYes && asksMore {
		reasons = append(reasons, "it asks for more than the installed version, so it needs --yes")
	}
	if refusal.reason = strings.Join(reasons, "; "); refusal.reason != "" {
		return refusal
	}
	return nil
}

// losesKey reports whether a plugin came under a key that this client does not check.
func (c *Client) losesKey(record *installed.Record) bool {
	return record != nil && record.Key != "" && record.Key != c.registry.Key()
}

// amended is the record of a plugin that an install of entry has kept.
func (c *Client) amended(record installed.Record, entry catalog.Entry, options InstallOptions) installed.Record {
	record.Pinned = options.Pin
	if record.ContentHash == entry.Checksum && (options.Yes || !c.losesKey(&record)) {
		record.Registry, record.Key = c.registry.String(), c.registry.Key()
	}
	return record
}
