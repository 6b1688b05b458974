package fetch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/packages/store"
	"github.com/triggerfish/triggerfish/internal/plugin"
)

// jsrVersion is the file that a lockfile has the digest of. It has the digest of each other file.
type jsrVersion struct {
	Manifest map[string]struct{ Checksum string }
	Exports  map[string]string
}

// jsrGraph is what Deno downloaded for some imports.
type jsrGraph struct {
	Modules []struct{ Specifier, Error string }
	// files are the downloads, by their SHA-256.
	files map[string][]byte
}

// fromJSR stores the modules that a package's exports lead to: JSR serves files, and no archive.
func (s scratch) fromJSR(ctx context.Context, to store.Store, pin lockfile.Pin) error {
	root := lockfile.JSR + ":" + pin.String()
	graph, err := s.download(ctx, root)
	if err != nil {
		return err
	}
	_, sum := pin.Digest()
	var version jsrVersion
	// A listing with another digest is not found, and so does not parse.
	if err := json.Unmarshal(graph.files[fmt.Sprintf("%x", sum)], &version); err != nil {
		for _, module := range graph.Modules {
			if module.Specifier == root && module.Error != "" && !strings.HasPrefix(module.Error, "Unknown export") {
				return denoError(module.Error)
			}
		}
		return errWrongDigest
	}
	var exports []string
	for name := range version.Exports {
		exports = append(exports, root+strings.TrimPrefix(name, "."))
	}
	if graph, err = s.download(ctx, exports...); err != nil {
		return err
	}
	content := func(name string) ([]byte, bool) {
		file, found := graph.files[strings.TrimPrefix(version.Manifest[name].Checksum, "sha256-")]
		return file, found
	}
	for _, module := range graph.Modules {
		address, _ := url.PathUnescape(module.Specifier)
		_, name, own := strings.Cut(address, "/"+pin.Name+"/"+pin.Version)
		if _, found := content(name); !found && (own && version.Manifest[name].Checksum != "" || slices.Contains(exports, module.Specifier)) {
			return denoError(cmp.Or(module.Error, "it did not download "+name))
		}
	}
	return to.Put(pin, func(add store.AddFile) error {
		for _, name := range slices.Sorted(maps.Keys(version.Manifest)) {
			if file, found := content(name); found {
				if err := add(strings.TrimPrefix(name, "/"), int64(len(file)), bytes.NewReader(file)); err != nil {
					return err
				}
			}
		}
		// The resolver reads the exports as it does those of an npm package.
		manifest, _ := json.Marshal(map[string]any{"name": pin.Name, "version": pin.Version, "exports": version.Exports})
		return add("package.json", int64(len(manifest)), bytes.NewReader(manifest))
	})
}

// cacheTrailer starts the line that Deno adds to a file in its cache.
const cacheTrailer = "\n// denoCacheMetadata="

func (s scratch) download(ctx context.Context, specifiers ...string) (*jsrGraph, error) {
	if err := s.writeImports(specifiers); err != nil {
		return nil, err
	}
	output, err := s.deno(ctx, "info", "--json", "--no-config", "--no-lock", "--no-npm", anyAge, importsFile)
	if err != nil {
		return nil, err
	}
	graph := &jsrGraph{files: map[string][]byte{}}
	if err := json.Unmarshal(output, graph); err != nil {
		return nil, fmt.Errorf("reading Deno's answer: %w", err)
	}
	return graph, s.files("deno/remote", func(path string, _ int64) error {
		content, err := os.ReadFile(path)
		if err != nil {
			return machine.Failure(err)
		}
		if end := bytes.LastIndex(content, []byte(cacheTrailer)); end >= 0 {
			content = content[:end]
		}
		graph.files[plugin.Checksum(content)] = content
		return nil
	})
}
