package reef

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
	"github.com/triggerfish/triggerfish/internal/reef/gate"
	"github.com/triggerfish/triggerfish/internal/reef/installed"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
)

// InstallOptions configures Client.Install.
type InstallOptions struct {
	// Version is an exact version. The default is the newest release, or pre-release if there is no release.
	Version string
	// Yes accepts a version that asks for more than the installed one.
	Yes bool
	// Force replaces a plugin that was edited locally or didn't come from a registry.
	Force bool
}

// Installation is one version of a plugin, weighed against what was installed before.
type Installation struct {
	Entry Entry
	// Dir is the plugin's directory.
	Dir string
	// Scan is the scan of the download.
	Scan *analyzer.Result
	// Previous is the version that was installed. It is empty if none was, or it cannot be told.
	Previous string
	// Changes are the differences from the plugin that was installed, if one was.
	Changes []Change
	// Kept tells that nothing was written: this version was installed already
	// or, when none was named and Force was not set, a newer one.
	Kept bool
}

// RefusedError is an install that a guard stopped. If it needs neither Yes
// nor Force, the plugin failed the scan, which only a waiver overrides.
type RefusedError struct {
	Installation         Installation
	NeedsYes, NeedsForce bool
	reason               string
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("%s was not installed: %s", catalog.ID(catalog.Entry(e.Installation.Entry)), e.reason)
}

// Install downloads a plugin, checks it against its checksum, the scan and
// its entry, and puts it in place. Over an installed plugin it is an update,
// and whatever goes wrong leaves that plugin whole.
func (c *Client) Install(ctx context.Context, name string, options InstallOptions) (*Installation, error) {
	entry, modTS, scan, err := c.fetch(ctx, name, options.Version)
	if err != nil {
		return nil, err
	}
	result := Installation{Entry: Entry(entry), Dir: installed.Dir(c.options.DataDir, entry.Name), Scan: scan}
	if err := gate.Check(result.Scan); err != nil {
		return nil, &RefusedError{Installation: result, reason: err.Error()}
	}
	if err := catalog.Agrees(entry, (*manifest.Manifest)(result.Scan.Manifest)); err != nil {
		return nil, fmt.Errorf("the manifest of %s disagrees with its catalog entry: %w", catalog.ID(entry), err)
	}

	// The guards run under the lock, so that they judge the very version that is replaced.
	store, err := installed.Lock(ctx, c.options.DataDir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = store.Close() }()
	if err := c.guard(ctx, &result, options); err != nil {
		return nil, err
	}
	if result.Kept {
		return &result, nil
	}
	record := installed.Record{
		PluginName: entry.Name, Version: entry.Version, ContentHash: entry.Checksum,
		RecordedAt: time.Now().UTC().Format(time.RFC3339), Source: installed.SourceReef, Registry: c.registry.String(),
	}
	if err := store.Put(record, modTS); err != nil {
		return nil, fmt.Errorf("installing %s: %w", catalog.ID(entry), err)
	}
	return &result, nil
}

// Scan downloads a version, or the newest if that is empty, and scans it as Install would. It installs nothing.
func (c *Client) Scan(ctx context.Context, name, version string) (*analyzer.Result, error) {
	_, _, scan, err := c.fetch(ctx, name, version)
	return scan, err
}

func (c *Client) fetch(ctx context.Context, name, version string) (entry catalog.Entry, modTS []byte, scan *analyzer.Result, err error) {
	if entry, err = c.resolve(name, version); err == nil {
		modTS, err = c.download(ctx, entry)
	}
	if err == nil {
		scan, err = c.options.Scanner.ScanFiles(policy.About(ctx, policy.Subject{Origin: policy.FromRegistry}), entry.Name, map[string][]byte{catalog.ModFile: modTS})
	}
	return entry, modTS, scan, err
}

func (c *Client) download(ctx context.Context, entry catalog.Entry) ([]byte, error) {
	modTS, err := c.registry.Read(ctx, path.Join(catalog.Dir(entry), catalog.ModFile), catalog.MaxModSize)
	if err != nil {
		return nil, err
	}
	if sum := installed.Checksum(modTS); sum != entry.Checksum {
		return nil, fmt.Errorf("wrong checksum for %s: the catalog says %.80q, and the download has %q%s", catalog.ID(entry), entry.Checksum, sum, c.refreshHint())
	}
	return modTS, nil
}

// guard weighs next against the installed plugin, and refuses what options don't allow.
func (c *Client) guard(ctx context.Context, next *Installation, options InstallOptions) error {
	current, err := inspect(ctx, next.Dir)
	if err != nil || current.absent {
		return err
	}
	scan, err := current.scan(ctx, c.options.Scanner)
	if err != nil {
		return err
	}
	next.Previous = current.version(scan)
	if current.localWork == "" {
		same := current.record.ContentHash == next.Entry.Checksum
		newer := options.Version == "" && !options.Force && catalog.CompareVersions(next.Previous, next.Entry.Version) > 0
		if next.Kept = same || newer; next.Kept {
			return nil
		}
	}
	next.Changes = compare(scan, next.Scan)
	if current.record != nil && current.record.Registry != "" && current.record.Registry != c.registry.String() {
		next.Changes = append(next.Changes, Change{Kind: "registry", From: current.record.Registry, To: c.registry.String()})
	}

	refusal := &RefusedError{
		Installation: *next,
		NeedsYes:     !options.Yes && slices.ContainsFunc(next.Changes, func(c Change) bool { return c.AsksMore }),
		NeedsForce:   !options.Force && current.localWork != "",
	}
	var reasons []string
	if refusal.NeedsForce {
		reasons = append(reasons, fmt.Sprintf("the installed plugin %s, so replacing it needs --force", current.localWork))
	}
	if refusal.NeedsYes {
		reasons = append(reasons, "it asks for more than the installed version, so it needs --yes")
	}
	if refusal.reason = strings.Join(reasons, "; "); refusal.reason != "" {
		return refusal
	}
	return nil
}
