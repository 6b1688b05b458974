package reef

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/datadir/installed"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/program"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
	"github.com/triggerfish/triggerfish/internal/reef/registry"
)

// Update compares an installed plugin with the catalog.
type Update struct {
	Name string
	// Installed is empty if it cannot be told, and Latest if the catalog has no such plugin or InstallDir installed it.
	Installed, Latest string
	// Available tells that Latest is newer, and the plugin is not pinned. Client.Install applies it.
	Available bool
	// Held tells that it would be Available, but for a pin.
	Held bool
	// LocalWork, if set, says why that needs InstallOptions.Force, as in "did not come from a registry".
	LocalWork string
	// Warning, if set, tells that the installed version was yanked, or that the plugin is gone from the registry.
	// Unless an update is Available, it also tells of a plugin that is not as it was installed, and how to restore it.
	Warning string
}

// Updates compares the named plugins, or all installed ones, with the catalog. It changes nothing.
func (c *Client) Updates(ctx context.Context, names ...string) ([]Update, error) {
	defer holdStill(ctx, c.options.DataDir)()
	present, err := installed.Names(c.options.DataDir)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !slices.Contains(present, name) {
			return nil, notInstalled(c.options.DataDir, name)
		}
	}
	var updates []Update
	for _, name := range present {
		if len(names) == 0 || slices.Contains(names, name) {
			update, err := c.update(ctx, name)
			if err != nil {
				return nil, err
			}
			updates = append(updates, update)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return updates, nil
}

func (c *Client) update(ctx context.Context, name string) (Update, error) {
	state, err := inspect(ctx, installed.Dir(c.options.DataDir, name))
	if err != nil {
		return Update{}, err
	}
	update := Update{Name: name, Installed: state.record.Version}
	if update.Installed == "" {
		scan, err := state.scan(ctx, c.options.Scanner)
		if err != nil {
			return Update{}, err
		}
		update.Installed = state.version(scan)
	}
	// A registry's plugin of the same name is no newer version of what a person installed from a directory.
	isLocal := state.record.Directory != ""
	if versions := c.listing.Versions(name); len(versions) > 0 && !isLocal {
		update.Latest = catalog.Latest(versions).Version
		newer, pinned := catalog.CompareVersions(update.Latest, update.Installed) > 0, state.record.Pinned
		update.Available, update.Held = newer && !pinned, newer && pinned
	}
	if !state.absent {
		update.LocalWork = state.localWork
	}
	if state.fromRegistry() {
		if yanked := catalog.Find(c.listing.Yanked, name, update.Installed); yanked.Reason != "" {
			update.Warning = fmt.Sprintf("the installed %s was yanked from the registry: %s", catalog.ID(yanked.Entry), yanked.Reason)
		} else if update.Latest == "" {
			update.Warning = fmt.Sprintf("%s is not in the registry %s", name, c.registry)
		}
	}
	if (state.mismatch != "" || state.recordErr != nil) && !update.Available {
		damage := fmt.Sprintf("%s %s%s", name, state.edits, c.howToRestore(update, state))
		update.Warning = strings.TrimSuffix(damage+". Also, "+update.Warning, ". Also, ")
	}
	return update, nil
}

// howToRestore is a sentence to add to another, or empty if no source of the plugin is known.
func (c *Client) howToRestore(update Update, state onDisk) string {
	const advice = ". To restore it, copy what you want to keep out of %s, and "
	if state.record.Directory != "" {
		return fmt.Sprintf(advice+"install %s again with --force", state.dir, state.record.Directory)
	} else if update.Latest == "" || state.hasRecord() && !state.fromRegistry() || plugin.CheckName(update.Name) != nil {
		return ""
	}
	wanted, consent := update.Name, ""
	versions := c.listing.Versions(update.Name)
	if at := slices.IndexFunc(versions, func(e catalog.Entry) bool { return e.Version == update.Installed }); at >= 0 {
		wanted += "@" + update.Installed
		// Anything asks for more than a broken plugin does, but these very bytes were accepted before.
		if strings.EqualFold(versions[at].Checksum, state.record.ContentHash) && state.record.Key == c.registry.Key() &&
			registry.Same(c.registry.String(), state.record.Registry) {
			consent = " --yes"
		}
	}
	if state.record.Pinned {
		wanted += " --pin"
	}
	return fmt.Sprintf(advice+"run `%s plugin install %s --force%s`", state.dir, program.Name(), wanted, consent)
}
