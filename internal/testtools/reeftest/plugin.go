// Package reeftest builds plugins and registries for tests. It writes the
// Reef's formats by itself, as another client would, so that tests of the
// product don't take its word for them.
package reeftest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Plugin describes a single-file plugin. Its zero value is a valid weather@1.0.0.
type Plugin struct {
	Name, Version, Classification, Trust string
	Endpoints                            []string
	// Code is added at the top level.
	Code string
	// Annotations is the source of its tool's, if it has any.
	Annotations string
}

func (p Plugin) withDefaults() Plugin {
	p.Name, p.Version = cmp.Or(p.Name, "weather"), cmp.Or(p.Version, "1.0.0")
	p.Classification, p.Trust = cmp.Or(p.Classification, "PUBLIC"), cmp.Or(p.Trust, "sandboxed")
	p.Endpoints = append([]string{}, p.Endpoints...)
	return p
}

// Source is the plugin's mod.ts.
func (p Plugin) Source() string {
	p = p.withDefaults()
	if p.Annotations != "" {
		p.Annotations = ", annotations: " + p.Annotations
	}
	return fmt.Sprintf(`export const manifest = {
  name: %q, version: %q, description: "Tells the weather",
  classification: %q, trust: %q, declaredEndpoints: %s,
};
export const toolDefinitions = [{ name: "forecast", description: "Gives a forecast", parameters: {}%s }];
export function createExecutor() {
  return (tool: string): string | null => tool === "forecast" ? "sunny" : null;
}
%s
`, p.Name, p.Version, p.Classification, p.Trust, JSON(p.Endpoints), p.Annotations, p.Code)
}

// Entry is the plugin's catalog entry.
func (p Plugin) Entry() map[string]any {
	p = p.withDefaults()
	return map[string]any{
		"name": p.Name, "version": p.Version, "description": "Tells the weather", "author": "unknown",
		"classification": p.Classification, "trust": p.Trust, "tags": []string{}, "declaredEndpoints": p.Endpoints,
		"checksum": Checksum(p.Source()), "publishedAt": "2026-01-31T12:00:00.000Z",
	}
}

// Dir is where a registry keeps the plugin.
func (p Plugin) Dir() string {
	p = p.withDefaults()
	return "plugins/" + p.Name + "/" + p.Version
}

// Submit writes the plugin's mod.ts and metadata.json into a registry's directory.
func (p Plugin) Submit(t testing.TB, registry string) {
	Write(t, registry, map[string]string{p.Dir() + "/mod.ts": p.Source(), p.Dir() + "/metadata.json": JSON(p.Entry())})
}

// Checksum is the SHA-256 of text, in hex.
func Checksum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// JSON encodes a value that is known to be encodable.
func JSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Write creates files under dir, by slash-separated name.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		Must(t, os.WriteFile(path, []byte(content), 0o666))
	}
}

// Files reads every regular file under dir, by slash-separated name. A missing dir has none.
func Files(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	if _, err := os.Stat(dir); err != nil {
		return files
	}
	tree := os.DirFS(dir)
	Must(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		files[name] = string(content)
		return err
	}))
	return files
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError fails the test unless err mentions text.
func WantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}
