package loader

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/agentscan"
	"github.com/triggerfish/triggerfish/internal/config"
	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/reef/installed"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/toolinput"
	"github.com/triggerfish/triggerfish/loader/internal/egress"
)

// maxListed is how many findings and problems an error's text lists.
const maxListed = 20

// RejectedError is the refusal of code that failed its scan, or has problems.
type RejectedError struct {
	Scan *analyzer.Result
}

func (e *RejectedError) Error() string {
	var lines []string
	add := func(at analyzer.Location, message, id string) {
		lines = append(lines, fmt.Sprintf("%s:%d:%d: %s [%s]", at.File, at.Line, at.Column, message, id))
	}
	for _, problem := range e.Scan.Problems {
		add(problem.Location, problem.Message+". "+problem.Help, problem.ID)
	}
	for _, note := range e.Scan.Notes {
		if note.ID == agentscan.NotLocked || note.ID == modules.Unfetched {
			add(note.Location, note.Message, note.ID)
		}
	}
	for _, finding := range e.Scan.Findings {
		add(finding.Location, finding.Message, finding.Rule)
	}
	if len(lines) > maxListed {
		lines = append(lines[:maxListed], fmt.Sprintf("and %d more", len(lines)-maxListed))
	}
	return "rejected by the scan:\n  " + strings.Join(lines, "\n  ")
}

// origin is where a plugin came from, which decides what the config grants it.
type origin struct {
	dir string
	// installed is set in <data>/plugins, and workspace anywhere else if an agent chose the path.
	installed, workspace bool
}

// Install loads a plugin at an agent's request: from path, or if that is empty the installed plugin of that
// name. It replaces a loaded plugin of the same name, as Reload does.
//
// From a path outside <data>/plugins the plugin is always sandboxed, and it gets neither the settings nor the host
// grants of an installed namesake. Once the taint is above PUBLIC, it gains no host or classification but from the config.
func (l *Loader) Install(ctx context.Context, name, path string) (Plugin, error) {
	return l.install(ctx, name, path, func() {})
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
	}
	return l.load(ctx, name, old.origin, func() {})
}

func (l *Loader) originOf(path string) (origin, error) {
	dir, err := filepath.Abs(path)
	if err != nil {
		return origin{}, err
	}
	parent, parentErr := os.Stat(filepath.Dir(dir))
	root, rootErr := os.Stat(installed.Root(l.options.DataDir))
	if parentErr != nil || rootErr != nil || !os.SameFile(parent, root) {
		return origin{dir: dir}, nil
	}
	// By our own path, so that a link in the caller's cannot be turned elsewhere after this check.
	return origin{dir: installed.Dir(l.options.DataDir, filepath.Base(dir)), installed: true}, nil
}

// load calls running as the plugin's code begins. Only a person's Load gives no name, and takes the manifest's.
func (l *Loader) load(ctx context.Context, name string, from origin, running func()) (Plugin, error) {
	defer l.lockLoading(from.dir)()
	p, err := l.prepare(ctx, name, from)
	if err == nil && name != "" && !from.installed {
		err = p.holdToTaint(l.plugin(name))
	}
	if err != nil {
		return Plugin{}, err
	}
	for _, warning := range p.warnings {
		p.log.Warn("missing setting", "reason", warning)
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
	p.log.Info("loaded", "version", loaded.Version, "classification", loaded.Classification, "trust", loaded.Trust, "source", loaded.Source)
	return loaded, nil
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
	settings, err := l.settingsFor(ctx, declared.Name, from)
	if err != nil {
		return nil, err
	}
	t, err := l.newTenant(declared.Name, declared.Classification, settings,
		egress.Policy{Endpoints: declared.DeclaredEndpoints, HowToDeclare: "add it to declaredEndpoints in the manifest"})
	if err != nil {
		return nil, err
	}
	t.trusted = !from.workspace && config.EffectiveTrust(declared.Trust, l.config.Grant(t.name)) == manifest.Trusted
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

// scan is the gate.
func (l *Loader) scan(ctx context.Context, name string, from origin) (*analyzer.Result, error) {
	var scan *analyzer.Result
	var err error
	if from.workspace {
		scan, err = agentscan.Scan(ctx, l.options.Scanner, from.dir, l.Taint(), true)
	} else {
		scan, err = l.options.Scanner.Scan(agentscan.Guard(ctx, l.Taint()), from.dir)
	}
	if err != nil {
		return nil, err
	}
	if from.installed {
		if err := checkRecord(scan, from.dir); err != nil {
			return nil, err
		}
	}
	if !scan.Loadable() {
		return nil, &RejectedError{Scan: scan}
	}
	if name != "" && name != scan.Manifest.Name {
		return nil, fmt.Errorf("the plugin in %s is named %q, not %q", from.dir, scan.Manifest.Name, name)
	}
	return scan, nil
}

func checkRecord(scan *analyzer.Result, dir string) error {
	record, err := installed.ReadRecord(dir)
	if err != nil || record == nil {
		return machine.Classify(err)
	}
	code, err := scan.ReadFile("mod.ts")
	if err == nil && !record.Matches(code) {
		err = fmt.Errorf("%s was changed after it was installed: install it again with --force, or delete %s beside it to keep the change",
			filepath.Join(dir, "mod.ts"), installed.RecordFile)
	}
	return err
}

func (l *Loader) settingsFor(ctx context.Context, name string, from origin) (config.Settings, error) {
	if from.workspace && l.isInstalled(name) {
		return config.Settings{Values: map[string]any{}}, nil
	}
	return l.settings(ctx, name)
}

func (l *Loader) isInstalled(name string) bool {
	_, err := os.Lstat(installed.Dir(l.options.DataDir, name))
	return !os.IsNotExist(err)
}
