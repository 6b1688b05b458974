package reef

import (
	"cmp"
	"context"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/datadir/installed"
	"github.com/triggerfish/triggerfish/internal/gate"
	"github.com/triggerfish/triggerfish/internal/reef/registry"
	"github.com/triggerfish/triggerfish/internal/server/config"
)

// Plugin is an installed plugin. What cannot be told of a broken one is left empty.
type Plugin struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Dir     string `json:"path"`
	// Classification and Trust are those it would run with, given the configuration.
	Classification string `json:"classification"`
	Trust          string `json:"trust"`
	Enabled        bool   `json:"enabled"`
	// Source is "reef" or "local".
	Source string `json:"source"`
	// Integrity compares mod.ts with its recorded hash: "ok", "modified" or "unrecorded".
	Integrity string `json:"integrity"`
	// Broken says why the plugin would not load, and is empty if it would.
	Broken string `json:"broken,omitempty"`
	// Checksum and Registry are those that were recorded when it was installed.
	Checksum string `json:"checksum,omitempty"`
	Registry string `json:"registry,omitempty"`
	Pinned   bool   `json:"pinned"`
	// Yanked is the registry's reason, if it is known to have yanked this version.
	Yanked string `json:"yanked,omitempty"`
}

// List returns the installed plugins, by name. It scans each, and asks no site: of its yanks it knows those in the cached catalog.
func List(ctx context.Context, options Options) ([]Plugin, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	file, err := config.Load(options.Config)
	if err != nil {
		return nil, err
	}
	return survey(ctx, options, file, surveyed.withYank)
}

// surveyed is an installed plugin that has been scanned.
type surveyed struct {
	Plugin
	state onDisk
	scan  *analyzer.Result
}

// survey returns what keep makes of each installed plugin, so that a scan's files are held only if they are wanted.
func survey[T any](ctx context.Context, options Options, file *config.File, keep func(surveyed) T) ([]T, error) {
	defer holdStill(ctx, options.DataDir)()
	names, err := installed.Names(options.DataDir)
	if err != nil {
		return nil, err
	}
	operator, err := gate.Policy(options.Scanner)
	if err != nil {
		return nil, err
	}
	yanks := registry.Yanks{DataDir: options.DataDir, Policy: operator}
	kept := make([]T, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			state, err := inspect(ctx, installed.Dir(options.DataDir, name))
			if err != nil {
				return err
			}
			scan, err := state.scan(ctx, options.Scanner)
			if err != nil {
				return err
			}
			plugin := describe(name, state, scan, file)
			plugin.Yanked = yanks.Reason(ctx, name, &state.record)
			kept[i] = keep(surveyed{plugin, state, scan})
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return kept, nil
}

func describe(name string, state onDisk, scan *analyzer.Result, file *config.File) Plugin {
	grant := file.Grant(name)
	plugin := Plugin{
		Name: name, Version: state.version(scan), Dir: state.dir, Enabled: grant.Enabled, Source: installed.SourceLocal, Integrity: "unrecorded",
		Checksum: strings.ToLower(state.record.ContentHash), Registry: state.record.Registry, Pinned: state.record.Pinned,
	}
	if scan.Manifest != nil {
		plugin.Classification = cmp.Or(grant.Classification, scan.Manifest.Classification)
		plugin.Trust = config.EffectiveTrust(scan.Manifest.Trust, grant)
	}
	if state.fromRegistry() {
		plugin.Source = installed.SourceReef
	}
	if state.mismatch != "" {
		plugin.Integrity, plugin.Broken = "modified", state.mismatch
	} else if state.hasRecord() {
		plugin.Integrity = "ok"
	}
	if err := cmp.Or(state.recordErr, gate.Check(scan)); err != nil {
		plugin.Broken = err.Error()
	} else if err := file.Check(name, scan.Manifest); err != nil && plugin.Broken == "" {
		plugin.Broken = err.Error()
	}
	return plugin
}

// withYank makes a yank a reason why the plugin would not load.
func (p Plugin) withYank() Plugin {
	if p.Yanked != "" {
		p.Broken = cmp.Or(p.Broken, "a yanked version does not load")
	}
	return p
}
