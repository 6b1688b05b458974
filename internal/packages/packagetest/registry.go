// Package packagetest serves packages on loopback, as npm's registry and JSR do, for the real npm and Deno to fetch.
package packagetest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha1"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// Files are those of one package, by slash-separated name.
type Files = map[string]string

// Registry is one server for both kinds of package.
type Registry struct {
	URL string
	// Env points npm, Deno and the product at the registry, and away from the user's settings and caches.
	Env []string

	// OnlySHA1 makes the packages that are added from now on like the oldest, which have a shasum and no integrity.
	OnlySHA1 bool

	t        testing.TB
	mu       sync.Mutex
	served   map[string][]byte
	versions map[string]map[string]any
	requests []string
	instead  http.HandlerFunc
}

// jsrPath is where the JSR half is.
const jsrPath = "/jsr/"

// Start serves a registry until the test ends.
func Start(t testing.TB) *Registry {
	r := &Registry{t: t, served: map[string][]byte{}, versions: map[string]map[string]any{}}
	server, home := httptest.NewServer(r), t.TempDir()
	t.Cleanup(server.Close)
	t.Cleanup(server.CloseClientConnections)
	r.URL = server.URL
	r.Env = []string{
		"NPM_CONFIG_REGISTRY=" + r.URL + "/", "npm_config_registry=" + r.URL + "/", "JSR_URL=" + r.URL + jsrPath,
		"NPM_CONFIG_USERCONFIG=" + filepath.Join(home, "npmrc"), "NPM_CONFIG_CACHE=" + filepath.Join(home, "npm"), "NPM_CONFIG_AUDIT=false",
		"NPM_CONFIG_UPDATE_NOTIFIER=false", "DENO_DIR=" + filepath.Join(home, "deno"), "DENO_NO_UPDATE_CHECK=1", "NO_COLOR=1",
		"TRIGGERFISH_DENO=" + testtools.Deno(t), "TRIGGERFISH_OFFLINE=", "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1",
	}
	return r
}

// Use puts Env in this process's environment until the test ends.
func (r *Registry) Use() *Registry {
	for _, variable := range r.Env {
		name, value, _ := strings.Cut(variable, "=")
		r.t.Setenv(name, value)
	}
	return r
}

// Add publishes a package: to JSR if it has a jsr.json, and otherwise to npm by its package.json.
func (r *Registry) Add(files Files) lockfile.Pin {
	if config, isJSR := files["jsr.json"]; isJSR {
		return r.addJSR(config, files)
	}
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entries = append(entries, Entry{Header: tar.Header{Name: "package/" + name}, Content: files[name]})
	}
	return r.AddArchive(files["package.json"], Archive(r.t, entries...))
}

// AddArchive publishes any bytes as the npm package that a package.json describes.
func (r *Registry) AddArchive(packageJSON string, archive []byte) lockfile.Pin {
	var manifest map[string]any
	reeftest.Must(r.t, json.Unmarshal([]byte(packageJSON), &manifest))
	sum := sha512.Sum512(archive)
	pin := lockfile.Pin{Registry: lockfile.NPM, Name: manifest["name"].(string), Version: manifest["version"].(string)}
	pin.Integrity = "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
	address := fmt.Sprintf("/%s/-/%s-%s.tgz", pin.Name, path.Base(pin.Name), pin.Version)
	shasum := sha1.Sum(archive)
	dist := map[string]string{"tarball": r.URL + address, "integrity": pin.Integrity, "shasum": hex.EncodeToString(shasum[:])}
	if r.OnlySHA1 {
		delete(dist, "integrity")
		pin.Integrity = "sha1-" + base64.StdEncoding.EncodeToString(shasum[:])
	}
	manifest["dist"] = dist
	r.Serve(address, archive)
	r.list("/"+pin.Name, pin, manifest, map[string]any{"name": pin.Name, "dist-tags": map[string]string{"latest": pin.Version}})
	return pin
}

func (r *Registry) addJSR(config string, files Files) lockfile.Pin {
	var declared struct {
		Name, Version string
		Exports       map[string]string
	}
	reeftest.Must(r.t, json.Unmarshal([]byte(config), &declared))
	manifest, root := map[string]any{}, jsrPath+declared.Name+"/"+declared.Version
	for name, content := range files {
		manifest["/"+name] = map[string]any{"size": len(content), "checksum": "sha256-" + reeftest.Checksum(content)}
		r.Serve(root+"/"+name, []byte(content))
	}
	listing := []byte(reeftest.JSON(map[string]any{"manifest": manifest, "exports": declared.Exports}))
	r.Serve(root+"_meta.json", listing)
	pin := lockfile.Pin{Registry: lockfile.JSR, Name: declared.Name, Version: declared.Version, Integrity: plugin.Checksum(listing)}
	r.list(jsrPath+pin.Name+"/meta.json", pin, map[string]any{}, map[string]any{"latest": pin.Version})
	return pin
}

// list adds a version to the document that lists a package's.
func (r *Registry) list(address string, pin lockfile.Pin, version any, document map[string]any) {
	if r.versions[address] == nil {
		r.versions[address] = map[string]any{}
	}
	r.versions[address][pin.Version], document["versions"] = version, r.versions[address]
	r.Serve(address, []byte(reeftest.JSON(document)))
}

// AddInstalled publishes a real package that the tests have installed.
func (r *Registry) AddInstalled(name string) lockfile.Pin {
	return r.Add(reeftest.Files(r.t, filepath.Join(testtools.NodeModules(r.t), name)))
}

// AddAll publishes each directory of dir as a package.
func (r *Registry) AddAll(dir string) {
	entries, err := os.ReadDir(dir)
	reeftest.Must(r.t, err)
	for _, entry := range entries {
		r.Add(reeftest.Files(r.t, filepath.Join(dir, entry.Name())))
	}
}

// Serve sets what a path answers with.
func (r *Registry) Serve(path string, content []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.served[path] = content
}

// Instead has a handler answer every request from now on, or with nil the registry again.
func (r *Registry) Instead(handler http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.instead = handler
}

// Requests returns the paths that were asked for since the last call.
func (r *Registry) Requests() (paths []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	paths, r.requests = r.requests, nil
	return paths
}

var contentTypes = map[string]string{"": "application/json", ".json": "application/json",
	".ts": "text/typescript", ".js": "text/javascript", ".tgz": "application/octet-stream"}

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	r.requests = append(r.requests, request.URL.Path)
	content, instead := r.served[request.URL.Path], r.instead
	r.mu.Unlock()
	switch {
	case instead != nil:
		instead(w, request)
	case advise(w, request, content):
	case content == nil:
		http.NotFound(w, request)
	default:
		w.Header().Set("Content-Type", contentTypes[path.Ext(request.URL.Path)])
		_, _ = w.Write(content)
	}
}

// Entry is one member of an archive.
type Entry struct {
	tar.Header
	Content string
}

// Archive packs entries as npm does, whatever their names.
func Archive(t testing.TB, entries ...Entry) []byte {
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	archive := tar.NewWriter(zipped)
	for _, entry := range entries {
		entry.Mode, entry.Size = 0o644, int64(len(entry.Content))
		reeftest.Must(t, archive.WriteHeader(&entry.Header))
		_, err := archive.Write([]byte(entry.Content))
		reeftest.Must(t, err)
	}
	reeftest.Must(t, archive.Close())
	reeftest.Must(t, zipped.Close())
	return packed.Bytes()
}
