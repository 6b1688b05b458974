package loader

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/config"
	"github.com/triggerfish/triggerfish/internal/reef/installed"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/toolinput"
	"github.com/triggerfish/triggerfish/loader/internal/egress"
)

// origin is where a plugin came from, which decides what the config grants it.
type origin struct {
	dir string
	// installed is set in <data>/plugins, and workspace anywhere else if an agent chose the path.
	installed, workspace bool
}

// mayBeAgents reports whether an agent may have written the code. Only a person's Load gives no name.
func (o origin) mayBeAgents(name string) bool { return name != "" && !o.installed }

// Install loads a plugin at an agent's request: from path, or if that is empty the installed plugin of that
// name. It replaces a loaded plugin of the same name, as Reload does.
//
// From a path outside <data>/plugins the plugin is always sandboxed, and it gets neither the settings nor the host
// grants of an installed namesake. Once the taint is above PUBLIC, it gains no host or classification but from the config.
// The `agent` section of the scanner's policy may allow less.
func (l *Loader) Install(ctx context.Context, name, path string) (Plugin, error) {
	if err := l.checkRequest(path); err != nil {
		return Plugin{}, l.logFailure(name, err)
	}
	plugin, err := l.install(ctx, name, path, func() {})
	return plugin, l.logFailure(name, err)
}

func (l *Loader) logFailure(name string, err error) error {
	if err != nil {
		l.options.Logger.Info("not loaded", "plugin", name, "reason", err)
	}
	return err
}

func (l *Loader) install(ctx context.Context, name, path string, running func()) (Plugin, error) {
	if err := manifest.CheckName(name); err != nil {
		return Plugin{}, err
	}
	if path == "" {
		if path = installed.Dir(l.options.DataDir, name); !l.isInstalled(name) {
			return Plugin{}, fmt.Errorf("no plugin named %q is installed in %s", name, filepath.Dir(path))
		}
	}
	from, err := l.originOf(path)
	if err != nil {
		return Plugin{}, err
	}
	from.workspace = !from.installed
	plugin, err := l.load(ctx, name, from, running)
	if err != nil && from.installed && filepath.Base(from.dir) == name {
		l.failures.Store(name, err.Error())
	}
	return plugin, err
}

// Load loads the plugin in a directory that a person chose, with the settings and trust that the config gives its name.
func (l *Loader) Load(ctx context.Context, path string) (Plugin, error) {
	from, err := l.originOf(path)
	if err != nil {
		return Plugin{}, err
	}
	return l.load(ctx, "", from, func() {})
}

// Reload scans and loads a plugin again from where it came. If any step fails, the
// old version keeps serving. Calls in flight finish in the version that they started in.
func (l *Loader) Reload(ctx context.Context, name string) (Plugin, error) {
	old := l.plugin(name)
	if old == nil {
		return Plugin{}, fmt.Errorf("no plugin named %q is loaded", name)
	} else if !old.origin.installed {
		if err := l.checkRequest(old.origin.dir); err != nil {
			return Plugin{}, l.logFailure(name, err)
		}
	}
	plugin, err := l.load(ctx, name, old.origin, func() {})
	return plugin, l.logFailure(name, err)
}

func (l *Loader) originOf(path string) (origin, error) {
	dir, err := filepath.Abs(path)
	if err != nil {
		return origin{}, err
	}
	if !installed.Holds(l.options.DataDir, dir) {
		return origin{dir: dir}, nil
	}
	// By our own path, so that a link in the caller's cannot be turned elsewhere after this check.
	return origin{dir: installed.Dir(l.options.DataDir, filepath.Base(dir)), installed: true}, nil
}

// load calls running as the plugin's code begins. Without a name, it takes the manifest's.
func (l *Loader) load(ctx context.Context, name string, from origin, running func()) (Plugin, error) {
	defer l.lockLoading(from.dir)()
	p, err := l.prepare(ctx, name, from)
	if err == nil && from.mayBeAgents(name) {
		err = p.holdToTaint(l.plugin(name))
	}
	if err != nil {
		return Plugin{}, err
	}
	for _, warning := range p.warnings {
		p.log.Warn("missing setting", "reason", warning)
	}
	if from.installed {
		l.warnIfYanked(ctx, p)
	}
	p.lifetime, p.end = context.WithCancelCause(l.open)
	p.holds.Add(1)
	process, err := p.acquire(ctx, running)
	if err != nil {
		p.release()
		return Plugin{}, fmt.Errorf("loading %s: %w", p.name, err)
	}
	process.Release()

	l.mu.Lock()
	old := l.plugins[p.name]
	l.plugins[p.name] = p
	l.mu.Unlock()
	if old != nil {
		old.release()
	}
	loaded := p.describe()
	log := p.log
	if l.policy.Name() != "" {
		log = log.With("policy", l.policy.Name(), "waived", p.waived)
	}
	log.Info("loaded", "version", loaded.Version, "classification", loaded.Classification, "trust", loaded.Trust, "source", loaded.Source, "digest", p.digest)
	return loaded, nil
}

// warnIfYanked keeps the registry's words out of the plugin's warnings, which a model reads.
func (l *Loader) warnIfYanked(ctx context.Context, p *plugin) {
	record, _ := installed.ReadRecord(p.origin.dir) // the gate has read it
	if reason := l.yanks.Reason(ctx, p.name, record); reason != "" {
		p.log.Warn("yanked", "version", p.manifest.Version, "reason", reason)
		p.warnings = append(p.warnings, fmt.Sprintf("%s@%s was yanked from its registry: the user should update or remove it", p.name, p.manifest.Version))
	}
}

func (l *Loader) lockLoading(dir string) (unlock func()) {
	value, _ := l.loading.LoadOrStore(dir, &sync.Mutex{})
	lock := value.(*sync.Mutex)
	lock.Lock()
	return lock.Unlock
}

// prepare does everything short of running the plugin.
func (l *Loader) prepare(ctx context.Context, name string, from origin) (*plugin, error) {
	scan, err := l.scan(ctx, name, from)
	if err != nil {
		return nil, err
	}
	declared := (*manifest.Manifest)(scan.Manifest)
	grant, settings, err := l.configFor(ctx, declared.Name, from, from.mayBeAgents(name))
	if err != nil {
		return nil, err
	}
	t, err := l.newTenant(declared.Name, declared.Classification, grant, settings,
		egress.Policy{Endpoints: declared.DeclaredEndpoints, HowToDeclare: "add it to declaredEndpoints in the manifest, as a URL"})
	if err != nil {
		return nil, err
	}
	t.trusted = !from.workspace && config.EffectiveTrust(declared.Trust, grant) == manifest.Trusted
	bundle, err := scan.Bundle(analyzer.BundleOptions{SourceMap: true, ToRun: true})
	if err != nil {
		return nil, err
	}
	t.explainer.locate = locator(bundle.SourceMap, nil)
	home := "/" + t.name
	if t.trusted {
		home = from.dir
	}
	tools := make([]tool, len(scan.Tools))
	for i, scanned := range scan.Tools {
		schema, err := toolinput.New(scanned.InputSchema)
		if err != nil {
			return nil, err
		}
		tools[i] = tool{scanned, schema}
	}
	return &plugin{
		tenant: t, origin: from, manifest: declared, tools: tools, systemPrompt: scan.SystemPrompt,
		code: withModuleURL(bundle.Code, filepath.Join(home, "mod.ts")), warnings: missingSettings(scan, settings),
		digest: digestOf(scan, bundle.Files), waived: len(scan.Waived),
	}, nil
}

// missingSettings names the settings that the code counts on and the config lacks.
func missingSettings(scan *analyzer.Result, settings config.Settings) (warnings []string) {
	for _, read := range scan.Capabilities {
		if read.Kind == "config" && read.Name != "" && !read.Optional && settings.Values[read.Name] == nil {
			warnings = append(warnings, fmt.Sprintf("%s:%d reads the setting %s, but gets no plugins.%s.%[3]s from triggerfish.yaml",
				read.File, read.Line, read.Name, scan.Manifest.Name))
		}
	}
	return warnings
}

// configFor returns what a plugin gets of the config's entry for its name.
func (l *Loader) configFor(ctx context.Context, name string, from origin, mayBeAgents bool) (config.Grant, config.Settings, error) {
	none := config.Settings{Values: map[string]any{}}
	switch {
	case mayBeAgents && !l.policy.Agent().GetsSettings():
		return config.Grant{}, none, nil
	case from.workspace && l.isInstalled(name):
		return l.config.Grant(name), none, nil
	}
	settings, err := l.settings(ctx, name)
	return l.config.Grant(name), settings, err
}

func (l *Loader) isInstalled(name string) bool {
	_, err := os.Lstat(installed.Dir(l.options.DataDir, name))
	return !os.IsNotExist(err)
}
