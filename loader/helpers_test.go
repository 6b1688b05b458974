package loader_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/testtools"
	_ "github.com/triggerfish/triggerfish/internal/testtools/nopolicy"
	"github.com/triggerfish/triggerfish/loader"
)

// source is a plugin with one tool, `run`. Its body starts on line 6.
type source struct {
	name, classification, trust, endpoint string
	// settings is the manifest's field of that name, if it has one.
	settings string
	// top is one line of module code, and body the executor's.
	top, body string
}

func (s source) String() string {
	endpoints := ""
	if s.endpoint != "" {
		endpoints = fmt.Sprintf("%q", s.endpoint)
	}
	if s.settings != "" {
		endpoints += "], settings: " + s.settings + ", tags: ["
	}
	return fmt.Sprintf(`export const manifest = { name: %q, version: "1.0.0", description: "A test.", `+
		`classification: %q, trust: %q, declaredEndpoints: [%s] };
export const toolDefinitions = [{ name: "run", description: "Runs.", parameters: { mode: { type: "string", description: "How." } } }];
%s
export function createExecutor(context: any) {
  return async (tool: string, input: any) => {
%s
  };
}
`, s.name, cmp.Or(s.classification, "PUBLIC"), cmp.Or(s.trust, "sandboxed"), endpoints, s.top, s.body)
}

// write puts the plugin beneath parent, and returns its directory.
func (s source) write(t testing.TB, parent string) string {
	t.Helper()
	dir := filepath.Join(parent, s.name)
	writeFile(t, filepath.Join(dir, "mod.ts"), s.String())
	return dir
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o700))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// blindTo returns a scanner that lets a rule's findings pass, to test what stands behind the scan.
func blindTo(t testing.TB, rule string) *analyzer.Scanner {
	path := filepath.Join(t.TempDir(), "policy.yaml")
	writeFile(t, path, "weights: {"+rule+": 0}")
	policy, err := analyzer.LoadPolicy(path)
	must(t, err)
	return analyzer.New(analyzer.Options{Policy: policy})
}

// session is a Loader with a data directory and a log of its own.
type session struct {
	*loader.Loader
	t          testing.TB
	pluginsDir string

	mu  sync.Mutex
	log bytes.Buffer
}

func newSession(t testing.TB, config string, options loader.Options) *session {
	t.Helper()
	if options.DataDir == "" {
		options.DataDir = t.TempDir()
	}
	s := &session{t: t, pluginsDir: filepath.Join(options.DataDir, "plugins")}
	options.Deno, options.Pyodide = cmp.Or(options.Deno, testtools.Deno(t)), cmp.Or(options.Pyodide, testtools.Pyodide(t))
	options.Logger = slog.New(slog.NewTextHandler(s, &slog.HandlerOptions{Level: slog.LevelDebug}))
	options.ConfigFile = filepath.Join(t.TempDir(), "triggerfish.yaml")
	writeFile(t, options.ConfigFile, config)
	var err error
	s.Loader, err = loader.New(options)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func (s *session) Write(record []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(record)
}

func (s *session) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// install writes a plugin into the data directory and loads it.
func (s *session) install(plugin source) loader.Plugin {
	s.t.Helper()
	plugin.write(s.t, s.pluginsDir)
	loaded, err := s.Install(s.t.Context(), plugin.name, "")
	must(s.t, err)
	return loaded
}

// loadEnabled waits for the slow plugins too.
func (s *session) loadEnabled() {
	for loaded := range s.StartEnabled(s.t.Context()) {
		s.t.Log("loaded", loaded.Name)
	}
}

func (s *session) run(name, mode string) (string, error) {
	return s.Call(s.t.Context(), "plugin_"+name+"_run", json.RawMessage(fmt.Sprintf(`{"mode":%q}`, mode)))
}

func (s *session) wantResult(name, mode, want string) {
	s.t.Helper()
	if got, err := s.run(name, mode); got != want || err != nil {
		s.t.Errorf("%s %s: got %q, %v, want %q", name, mode, got, err, want)
	}
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}
