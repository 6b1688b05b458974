package loader

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/triggerfish/triggerfish/internal/config"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/loader/internal/egress"
	"github.com/triggerfish/triggerfish/loader/internal/sandbox"
)

const (
	defaultTimeout = time.Minute
	defaultMemory  = 256 << 20
)

// tenant is a plugin or a snippet, with what it has been granted.
type tenant struct {
	loader         *Loader
	name           string
	classification manifest.Level
	trusted        bool
	grant          config.Grant
	settings       config.Settings
	timeout        time.Duration
	network        egress.Policy
	explainer      *explainer
	log            *slog.Logger
}

func (l *Loader) settings(ctx context.Context, name string) (config.Settings, error) {
	if l.options.Secret == nil {
		return l.config.Settings(name, nil)
	}
	return l.config.Settings(name, func(secret string) (string, error) { return l.options.Secret(ctx, secret) })
}

// newTenant applies the config to what a plugin or snippet says about itself.
func (l *Loader) newTenant(name, classification string, grant config.Grant, settings config.Settings, network egress.Policy) (*tenant, error) {
	level, err := manifest.ParseLevel(cmp.Or(grant.Classification, classification))
	if err != nil {
		return nil, err
	}
	network.Endpoints = slices.Concat(network.Endpoints, settings.Host.Endpoints)
	network.AllowPrivateNetwork = l.options.AllowPrivateNetwork || settings.Host.AllowPrivateNetwork
	t := &tenant{
		loader: l, name: name, classification: level, grant: grant, settings: settings, network: network,
		timeout:   cmp.Or(settings.Host.Timeout, defaultTimeout),
		explainer: &explainer{},
		log:       l.options.Logger.With("plugin", name),
	}
	for text, secret := range settings.Secrets {
		t.explainer.hide(text, secret)
	}
	return t, nil
}

// start runs a program under the tenant's limits, until ctx ends at the latest.
func (t *tenant) start(ctx context.Context, c sandbox.Config) (*sandbox.Process, error) {
	l := t.loader
	deno, err := l.findDeno(ctx)
	if err != nil {
		return nil, err
	}
	client := egress.New(t.network)
	c.Fetch = func(ctx context.Context, request egress.Request) (egress.Response, error) {
		return t.fetch(ctx, client, request)
	}
	c.Deno, c.Trusted, c.Memory, c.RequestTimeout = deno, t.trusted, cmp.Or(t.settings.Host.Memory, defaultMemory), t.timeout
	c.Taint = func() int { return int(l.session.level()) }
	c.Log = t.logOutput

	if !l.countProcess() {
		return nil, errClosed
	}
	lifetime, end := context.WithCancelCause(l.open)
	detach := context.AfterFunc(ctx, func() { end(context.Cause(ctx)) })
	l.booting <- struct{}{}
	process, err := sandbox.Start(lifetime, c)
	<-l.booting
	go func() {
		if err == nil {
			<-process.Exited()
		}
		detach()
		end(nil)
		client.Close()
		l.processes.Done()
	}()
	return process, t.explainer.error(err)
}

// countProcess makes Close wait for one more process, unless it is too late.
func (l *Loader) countProcess() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open.Err() != nil {
		return false
	}
	l.processes.Add(1)
	return true
}

// findDeno remembers a binary only while it is there, so that Deno can be installed or upgraded while a server runs.
func (l *Loader) findDeno(ctx context.Context) (string, error) {
	if deno := l.deno.Load(); deno != nil {
		if _, err := os.Stat(*deno); err == nil {
			return *deno, nil
		}
	}
	deno, err := sandbox.FindDeno(ctx, l.options.Deno)
	if err == nil {
		l.deno.Store(&deno)
	}
	return deno, err
}

func (t *tenant) fetch(ctx context.Context, client *egress.Client, request egress.Request) (egress.Response, error) {
	response, err := client.Do(ctx, request)
	if errors.Is(err, egress.ErrRefused) {
		t.logDecision("FETCH", err)
	}
	return response, err
}

func (t *tenant) logOutput(level slog.Level, message, fields string) {
	// The text is never the record's message, so that it cannot pass for a decision.
	attributes := []any{"text", t.explainer.text(message)}
	if fields != "" {
		attributes = append(attributes, "fields", t.explainer.text(fields))
	}
	t.log.Log(context.Background(), level, "output", attributes...)
}

func (t *tenant) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, t.timeout, fmt.Errorf("timed out after %s (host.timeout in triggerfish.yaml)", t.timeout))
}

// withModuleURL puts one line before a bundle, so that import.meta names a file, as createRequire and relative URLs need.
func withModuleURL(code []byte, file string) string {
	meta := toJSON(map[string]string{
		"url": (&url.URL{Scheme: "file", Path: filepath.ToSlash(file)}).String(), "filename": file, "dirname": filepath.Dir(file),
	})
	line := "({ url: import.meta.url, filename: import.meta.filename, dirname: import.meta.dirname } = " + meta + ");\n"
	if bytes.HasPrefix(code, []byte("#!")) {
		line += "//"
	}
	return line + string(code)
}

// toJSON encodes a value that came from JSON, and so cannot fail.
func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
