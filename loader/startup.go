package loader

import (
	"context"
	"sync"
	"time"

	"github.com/triggerfish/triggerfish/internal/reef/installed"
)

// StartEnabled waits for a plugin's own code for ownCodePatience, and for all of them, scans included, for startPatience.
const (
	ownCodePatience = 2 * time.Second
	startPatience   = 10 * time.Second
)

// LoadEnabled loads the installed plugins that have `enabled: true`. One that fails is logged, and the rest go on.
// An entry with no directory is passed over, since the agent keeps its built-in integrations among them.
func (l *Loader) LoadEnabled(ctx context.Context) {
	for range l.StartEnabled(ctx) { //nolint:revive // it only waits for the last
	}
}

// StartEnabled is LoadEnabled for a server with a client waiting: it leaves the plugins that are slow
// to load in the background. The channel gets each plugin that loads, and is closed after the last.
func (l *Loader) StartEnabled(ctx context.Context) <-chan Plugin {
	var names []string
	for _, name := range l.config.Enabled() {
		if l.isInstalled(name) {
			names = append(names, name)
		} else {
			l.options.Logger.Debug("enabled, but not installed", "plugin", name)
		}
	}
	loaded, awaited := make(chan Plugin, len(names)), make(chan struct{}, len(names))
	var loads sync.WaitGroup
	for _, name := range names {
		l.failures.Store(name, "it is still loading")
		loads.Go(func() {
			stopWaiting := sync.OnceFunc(func() { awaited <- struct{}{} })
			defer stopWaiting()
			plugin, err := l.install(ctx, name, "", func() { time.AfterFunc(ownCodePatience, stopWaiting) })
			if err == nil {
				loaded <- plugin
			} else if ctx.Err() == nil {
				l.failures.Store(name, err.Error())
				l.options.Logger.Error("not loaded", "plugin", name, "reason", err)
			}
		})
	}
	go func() {
		loads.Wait()
		close(loaded)
	}()
	patience, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	for range names {
		select {
		case <-awaited:
		case <-patience.Done():
		}
	}
	return loaded
}

// NotLoaded returns why each plugin that is installed or enabled is not loaded, by its name.
func (l *Loader) NotLoaded() (map[string]string, error) {
	names, err := installed.Names(l.options.DataDir)
	reasons := map[string]string{}
	for _, name := range append(names, l.config.Enabled()...) {
		p := l.plugin(name)
		switch failure, failed := l.failures.Load(name); {
		case p != nil && p.origin.installed:
		case p != nil:
			reasons[name] = "the plugin in " + p.origin.dir + " is loaded under its name"
		case failed:
			reasons[name] = failure.(string)
		case !l.isInstalled(name):
			reasons[name] = "it is enabled in triggerfish.yaml, but not installed; it may be built into the agent"
		case l.config.Grant(name).Enabled:
			reasons[name] = "it was installed after the start"
		default:
			reasons[name] = "it is not enabled in triggerfish.yaml"
		}
	}
	return reasons, err
}
