package analyzer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/program"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// This file tells what is not a plugin, and names the things that people take for one.

const (
	whatAPluginIs = "A plugin is a directory whose mod.ts exports `manifest`, `toolDefinitions` and `createExecutor`; " +
		"`triggerfish plugin init NAME` makes one"
	maxProjectFile = 1 << 20
)

var (
	// An .mcpb or a .dxt is a zipped MCP server.
	archiveName = plaintext.Pattern(`(?i)\.(tgz|tar|tar\.(gz|bz2|xz|zst)|zip|whl|mcpb|dxt)$`)
	npmMCP      = plaintext.Pattern(`^(@modelcontextprotocol/[a-z-]+|fastmcp|mcp-framework|xmcp)$`)
	// A requirement starts a line or a string in an array, and ends or goes on with extras, a version or a marker.
	pythonMCP = plaintext.Pattern(`(?im)(?:^\s*["']?|[\[,]\s*["'])((?:fast)?mcp)\s*(?:[\[<>=~!;@"']|$)`)
	// A project may only be about MCP.
	pythonKeywords = plaintext.Pattern(`(?m)^\s*keywords\s*=\s*\[[^\]]*\]`)
)

// CheckDir returns an error unless dir is a directory with a mod.ts. The error says what dir is instead, if that can be told.
func CheckDir(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return pathError(dir, err)
	case isArchive(dir, info):
		return archiveError(dir)
	case !info.IsDir():
		return notAPlugin(dir, "it is a file, not a plugin's directory")
	}
	if found, err := hasEntry(dir); err != nil {
		return pathError(dir, err)
	} else if !found {
		return noEntryError(dir, dir, "no mod.ts, so it is not a plugin")
	}
	return nil
}

// hasEntry counts a broken link or a pipe named mod.ts, so that the scan reports it.
func hasEntry(dir string) (bool, error) {
	info, err := os.Lstat(filepath.Join(dir, source.Entry))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && !info.IsDir(), err
}

func notAPlugin(path, reason string) error {
	return fmt.Errorf("%s: %s. %s", path, reason, program.Renamed(whatAPluginIs))
}

func isArchive(path string, info fs.FileInfo) bool {
	return !info.IsDir() && archiveName().MatchString(path)
}

func archiveError(path string) error {
	return notAPlugin(path, "it is an archive, not a Triggerfish plugin: if it holds one, unpack it first")
}

// noEntryError gives the reason why path has no mod.ts, or a better one if dir, which is or holds path, is an MCP server.
func noEntryError(path, dir, reason string) error {
	if sign := signOfMCPServer(dir); sign != "" {
		reason = "it looks like an MCP server (" + sign + "), which is not a Triggerfish plugin"
	}
	return notAPlugin(path, reason)
}

func signOfMCPServer(dir string) string {
	var npm struct{ Dependencies, DevDependencies, PeerDependencies map[string]any }
	_ = json.Unmarshal(readProjectFile(dir, modules.PackageJSON), &npm) // a broken one is no sign
	for _, packages := range []map[string]any{npm.Dependencies, npm.PeerDependencies, npm.DevDependencies} {
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			if npmMCP().MatchString(name) {
				return modules.PackageJSON + " depends on " + name
			}
		}
	}
	for _, name := range []string{"pyproject.toml", "requirements.txt", "setup.py"} {
		if match := pythonMCP().FindSubmatch(pythonKeywords().ReplaceAll(readProjectFile(dir, name), nil)); match != nil {
			return name + " depends on " + string(match[1])
		}
	}
	for _, name := range []string{"server.json", "mcp.json"} {
		if readProjectFile(dir, name) != nil {
			return "there is a file " + name
		}
	}
	return ""
}

// readProjectFile returns the start of a file, or nil. It opens only a regular one, since a pipe would wait for ever.
func readProjectFile(dir, name string) []byte {
	path := filepath.Join(dir, name)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, maxProjectFile))
	return start
}
