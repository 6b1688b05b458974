// Package config finds the data directory and reads triggerfish.yaml.
//
// No error from this package quotes a value from the file: any of them may be a secret.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/datadir/yamlfile"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
)

// DataDir is $TRIGGERFISH_DATA_DIR, else ~/.triggerfish.
func DataDir() (string, error) {
	if dir := os.Getenv("TRIGGERFISH_DATA_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("finding the data directory: %w; set TRIGGERFISH_DATA_DIR", err)
	}
	return filepath.Join(home, ".triggerfish"), nil
}

// DefaultPath is where the data directory keeps the file.
func DefaultPath(dataDir string) string { return filepath.Join(dataDir, "triggerfish.yaml") }

// File is the `plugins` section of triggerfish.yaml.
type File struct {
	entries map[string]entry
}

// entry is one plugin's section. All but its grant is read on demand, since it may need the environment.
type entry struct {
	grant Grant
	// host is the loader's section. Beside a plugin's own `host` there are hostKeys in its place, such as `host.timeout`.
	host     *yamlfile.Field
	hostKeys []yamlfile.Field
	settings []yamlfile.Field
}

// Grant is what the operator allows a plugin. Trust and Classification are empty when left out.
type Grant struct {
	Enabled               bool
	Trust, Classification string
}

// EffectiveTrust is "trusted" only when the manifest and the grant both say so.
func EffectiveTrust(manifestTrust string, g Grant) string {
	if manifestTrust == manifest.Trusted && g.Trust == manifest.Trusted {
		return manifest.Trusted
	}
	return manifest.Sandboxed
}

// Load reads the file at path. A missing file is an empty one.
func Load(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := yamlfile.CheckSpacing(path, text, func(text []byte) (string, error) { return outline(path, text) }); err != nil {
		return nil, err
	}
	return read(path, text)
}

func read(path string, text []byte) (*File, error) {
	root, err := yamlfile.Parse(path, text)
	if err != nil {
		return nil, err
	}
	sections, err := root.Fields()
	if err != nil {
		return nil, err
	}
	file := &File{entries: map[string]entry{}}
	index := slices.IndexFunc(sections, func(f yamlfile.Field) bool { return f.Name == "plugins" })
	if index < 0 {
		return file, nil
	}
	plugins, err := sections[index].Fields()
	if err != nil {
		return nil, err
	}
	for _, plugin := range plugins {
		if file.entries[plugin.Name], err = readEntry(plugin); err != nil {
			return nil, err
		}
	}
	return file, nil
}

// outline is a file's plugins, with their grants and the names of their settings.
func outline(path string, text []byte) (string, error) {
	file, err := read(path, text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(file.entries)) {
		e := file.entries[name]
		fmt.Fprintln(&out, name, e.grant)
		limits, _ := e.hostFields() // Settings reports what is wrong there
		for _, setting := range slices.Concat(e.settings, limits) {
			fmt.Fprintln(&out, setting.Key, setting.Node.Kind)
		}
	}
	return out.String(), nil
}

// Grant returns what the file allows the named plugin: nothing, if it has no entry.
func (f *File) Grant(name string) Grant { return f.entries[name].grant }

// Enabled returns the sorted names of the plugins with `enabled: true`.
func (f *File) Enabled() []string {
	var names []string
	for name, entry := range f.entries {
		if entry.grant.Enabled {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func readEntry(plugin yamlfile.Field) (entry, error) {
	var e entry
	if err := manifest.CheckName(plugin.Name); err != nil {
		return e, plugin.Errorf("%w", err)
	}
	fields, err := plugin.Fields()
	if err != nil {
		return e, err
	}
	for _, f := range fields {
		switch f.Name {
		case "enabled":
			e.grant.Enabled, err = f.Boolean()
		case "trust":
			e.grant.Trust, err = f.OneOf(manifest.Sandboxed, manifest.Trusted)
		case "classification":
			e.grant.Classification, err = classification(f)
		case "host":
			e.host = &f
		default:
			e.settings = append(e.settings, f)
			if meant := mistypedKey(f.Name); meant != "" {
				err = f.Errorf("write this key as %q", meant)
			}
		}
		if err != nil {
			return e, err
		}
	}
	e.giveHostToPlugin()
	return e, nil
}

func classification(f yamlfile.Field) (string, error) {
	return f.OneOf(manifest.Public.String(), manifest.Internal.String(), manifest.Confidential.String(), manifest.Restricted.String())
}

// mistypedKey returns the key of ours that a setting's name was meant to be, if any.
// Passed on as a setting, `classfication: RESTRICTED` would silently protect nothing.
func mistypedKey(name string) string {
	const classification = "classification"
	name = strings.ToLower(name)
	if slices.Contains([]string{"enabled", "trust", classification}, name) {
		return name
	}
	if isOneLetterOff(name, classification) {
		return classification
	}
	return ""
}

// isOneLetterOff reports whether a letter inside word is missing, wrong or added.
func isOneLetterOff(typed, word string) bool {
	for i := range min(len(typed), len(word)) {
		if typed[i] != word[i] {
			return typed[i:] == word[i+1:] || typed[i+1:] == word[i+1:] || typed[i+1:] == word[i:]
		}
	}
	return false
}
