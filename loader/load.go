package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/triggerfish/triggerfish/internal/datadir/installed"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/server/toolinput"
)

// place is a plugin's directory.
type place struct {
	dir string
	// installed is set in <data>/plugins.
	installed bool
}

// Install loads a plugin at an agent's request: from path, or if that is empty the installed plugin of that
// name. It replaces a loaded plugin of the same name, as Reload does.
//
// From a path outside <data>/plugins the plugin is always sandboxed. The config's entry serves it only if that lists
// host.endpoints and no installed plugin has its name. It then reaches only those hosts, and has stand-ins for its secrets.
// The `agent` section of the scanner's policy may allow less.
func (l *Loader) Install(ctx context.Context, name, path string) (Plugin, error) {
	if err := cmp.Or(l.checkRequest(path), l.readConfig()); err != nil {
		return Plugin{}, l.report(name, err)
	}
	loaded, err := l.install(ctx, name, path, func() {})
	return loaded, l.report(name, err)
}

// report logs a load's error, and returns what the caller may see of it. An error from the plugin's code can hold its data.
func (l *Loader) report(name string, err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*startError](err); ok {
		l.session.raise(failed.plugin.label, failed.plugin.grant)
		if refusal := l.session.checkChannel(); refusal != nil {
			err = fmt.Errorf("%w: %s failed as it started: %w", ErrRefused, failed.plugin.name, refusal)
		}
	}
	l.options.Logger.Info("not loaded", "plugin", name, "reason", err)
	return err
}

func (l *Loader) install(ctx context.Context, name, path string, running func()) (Plugin, error) {
	if err := plugin.CheckName(name); err != nil {
		return Plugin{}, err
	}
	if path == "" {
		path = installed.Dir(l.options.DataDir, name)
		if !l.isInstalled(name) {
			return Plugin{}, fmt.Errorf("no plugin named %q is installed in %s", name, filepath.Dir(path))
		}
	}
	at, err := l.placeOf(path)
	if err != nil {
		return Plugin{}, err
	} else if !at.installed {
		return l.load(ctx, name, at, fromAgent, running)
	}
	loaded, err := l.load(ctx, name, at, fromDataDir, running)
	if err != nil && filepath.Base(at.dir) == name {
		l.noteFailure(name, err)
	}
	return loaded, err
}

// Load loads the plugin in a directory that a person chose, with the settings and trust that the config gives its name.
func (l *Loader) Load(ctx context.Context, path string) (Plugin, error) {
	at, err := l.placeOf(path)
	if err != nil {
		return Plugin{}, err
	}
	loaded, err := l.load(ctx, "", at, fromPerson, func() {})
	return loaded, l.report(filepath.Base(at.dir), err)
}

// Reload scans and loads a plugin again from where it came. If any step fails, the
// old version keeps serving. Calls in flight finish in the version that they started in.
func (l *Loader) Reload(ctx context.Context, name string) (Plugin, error) {
	old := l.plugin(name)
	if old == nil {
		return Plugin{}, fmt.Errorf("no plugin named %q is loaded", name)
	}
	from, err := old.origin, l.readConfig()
	if !old.place.installed {
		from, err = min(from, reloadedByAgent), cmp.Or(l.checkRequest(old.place.dir), err)
	}
	if err != nil {
		return Plugin{}, l.report(name, err)
	}
	loaded, err := l.load(ctx, name, old.place, from, func() {})
	return loaded, l.report(name, err)
}

func (l *Loader) placeOf(path string) (place, error) {
	dir, err := filepath.Abs(path)
	if err != nil || !installed.Holds(l.options.DataDir, dir) {
		return place{dir: dir}, err
	}
	// By our own path, so that a link in the caller's cannot be turned elsewhere after this check.
	return place{dir: installed.Dir(l.options.DataDir, filepath.Base(dir)), installed: true}, nil
}

// load calls running as the plugin's code begins. Without a name, it takes the manifest's.
func (l *Loader) load(ctx context.Context, name string, at place, from origin, running func()) (Plugin, error) {
	lock, _ := l.loading.LoadOrStore(at.dir, &sync.Mutex{})
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	p, err := l.prepare(ctx, name, at, from)
	if err != nil {
		return Plugin{}, err
	}
	for _, warning := range p.warnings {
		p.log.Warn("setting", "reason", warning)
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
	log.Info("loaded", "version", loaded.Version, "classification", loaded.Classification, "trust", loaded.Trust,
		"source", loaded.Source, "digest", p.digest)
	return loaded, nil
}

// prepare does everything short of running the plugin.
func (l *Loader) prepare(ctx context.Context, name string, at place, from origin) (*loadedPlugin, error) {
	scan, err := l.scan(ctx, name, at, from)
	if err != nil {
		return nil, err
	}
	declared := scan.Manifest
	asked := claim{declared.Name, declared.Classification, declared.Trust, plugin.ParseEndpoints(declared.DeclaredEndpoints),
		declared.Settings}
	howToDeclare := "add it to declaredEndpoints in the manifest, as a URL"
	if at.installed { // an edited mod.ts would not load
		howToDeclare = "the user can add it to plugins." + declared.Name + ".host.endpoints in triggerfish.yaml"
	}
	t, err := l.newTenant(ctx, asked, from, howToDeclare)
	if err != nil {
		return nil, err
	}
	bundle, err := modules.Of(scan).Bundle(modules.BundleOptions{SourceMap: true, ToRun: true})
	if err != nil {
		return nil, err
	}
	t.explainer.locate = locator(bundle.SourceMap, nil)
	home := "/" + t.name
	if t.trusted {
		home = at.dir
	}
	tools := make([]tool, len(scan.Tools))
	for i, scanned := range scan.Tools {
		schema, err := toolinput.New(scanned.InputSchema)
		if err != nil {
			return nil, err
		}
		tools[i] = tool{scanned, schema}
	}
	return &loadedPlugin{
		tenant: t, place: at, manifest: declared, tools: tools, systemPrompt: scan.SystemPrompt,
		code: withModuleURL(bundle.Code, filepath.Join(home, "mod.ts")), warnings: l.warnings(scan, t),
		digest: digestOf(scan, bundle.Files), waived: len(scan.Waived),
	}, nil
}

func (l *Loader) isInstalled(name string) bool {
	_, err := os.Lstat(installed.Dir(l.options.DataDir, name))
	return !os.IsNotExist(err)
}
