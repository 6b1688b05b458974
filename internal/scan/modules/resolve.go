package modules

import (
	"errors"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// RootURL stands for the plugin's directory in the value of import.meta.url.
const RootURL = "file:///<plugin>/"

// Origin says where an import's code comes from.
type Origin uint8

// The origins.
const (
	Local    Origin = iota // a file of the plugin
	Builtin                // a node: module
	Remote                 // a URL, or a package that is not in node_modules
	Inline                 // a data: or blob: URL
	Missing                // a path that names no file
	Outside                // a path that leaves the plugin
	Unusable               // a file that could not be read
	Computed               // a name chosen at run time
)

// The built-in modules. The prefixed ones go only by their "node:" names.
var (
	builtinModules = strings.Fields(`assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram
		diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector inspector/promises module net os
		path path/posix path/win32 perf_hooks process punycode querystring readline readline/promises repl stream stream/consumers
		stream/promises stream/web string_decoder sys timers timers/promises tls trace_events tty url util util/types v8 vm wasi
		worker_threads zlib _http_agent _http_common _http_outgoing _http_server _stream_duplex _stream_passthrough _stream_readable
		_stream_transform _stream_writable _tls_common _tls_wrap`)
	prefixedModules = []string{"sqlite", "test", "test/reporters"}
)

// Target is what a specifier leads to.
type Target struct {
	Origin Origin
	File   *source.File  // when Local
	Module string        // when Builtin: its name, with "node:"
	Fault  *source.Fault // when Unusable
}

// Resolver finds imports in a snapshot. It serves both the scan and the bundle,
// and ignores tsconfig.json and deno.json, so a plugin cannot make the two disagree.
type Resolver struct {
	snapshot *source.Snapshot
	packages packageCache
}

// NewResolver returns a resolver that reads only snapshot.
func NewResolver(snapshot *source.Snapshot) *Resolver { return &Resolver{snapshot: snapshot} }

// Resolve finds what specifier means in the file named from. Packages may answer require differently.
func (r *Resolver) Resolve(from, specifier string, require bool) Target {
	if slices.Contains(builtinModules, specifier) {
		return Target{Origin: Builtin, Module: "node:" + specifier}
	}
	if inside, ok := strings.CutPrefix(specifier, RootURL); ok {
		return r.relative(".", inside)
	}
	slashed := strings.ReplaceAll(specifier, `\`, "/")
	switch scheme, rest := Scheme(specifier); {
	case scheme == "data" || scheme == "blob":
		return Target{Origin: Inline}
	case scheme == "node" && (slices.Contains(builtinModules, rest) || slices.Contains(prefixedModules, rest)):
		return Target{Origin: Builtin, Module: "node:" + rest}
	case scheme == "npm":
		return r.inPackage(from, withoutVersion(strings.TrimPrefix(rest, "/")), require)
	case scheme == "file" || len(scheme) == 1 || strings.HasPrefix(slashed, "/"):
		return Target{Origin: Outside}
	case scheme != "":
		return Target{Origin: Remote}
	case slashed == "." || slashed == ".." || strings.HasPrefix(slashed, "./") || strings.HasPrefix(slashed, "../"):
		return r.relative(path.Dir(from), slashed)
	case strings.HasPrefix(specifier, "#"):
		return r.privateImport(from, specifier, require)
	}
	return r.inPackage(from, specifier, require)
}

// Scheme splits a URL as a browser would, which ignores case, tabs, line breaks and
// leading spaces. The scheme is empty when there is none.
func Scheme(text string) (scheme, rest string) {
	if !strings.Contains(text, ":") {
		return "", text
	}
	cleaned := text
	for _, ignored := range []string{"\t", "\n", "\r"} {
		cleaned = strings.ReplaceAll(cleaned, ignored, "")
	}
	scheme, rest, _ = strings.Cut(strings.TrimFunc(cleaned, func(r rune) bool { return r <= ' ' }), ":")
	scheme = strings.ToLower(scheme)
	if scheme == "" || scheme[0] < 'a' || strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz0123456789+.-") != "" {
		return "", text
	}
	return scheme, rest
}

func (r *Resolver) relative(dir, specifier string) Target {
	if end := strings.IndexAny(specifier, "?#"); end >= 0 {
		specifier = specifier[:end]
	}
	if decoded, err := url.PathUnescape(specifier); err == nil {
		specifier = decoded
	}
	name := path.Join(dir, specifier)
	if name == ".." || strings.HasPrefix(name, "../") {
		return Target{Origin: Outside}
	}
	if target := r.file(name); target.Origin != Missing {
		return target
	}
	return r.directory(name, false)
}

var (
	impliedExtensions = []string{".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json"}
	compiledFrom      = map[string][]string{".js": {".ts", ".tsx"}, ".jsx": {".tsx"}, ".mjs": {".mts"}, ".cjs": {".cts"}}
)

// file tries name as it is, then as TypeScript would.
func (r *Resolver) file(name string) Target {
	candidates := []string{name}
	for _, extension := range compiledFrom[path.Ext(name)] {
		candidates = append(candidates, strings.TrimSuffix(name, path.Ext(name))+extension)
	}
	for _, extension := range impliedExtensions {
		candidates = append(candidates, name+extension)
	}
	for _, candidate := range candidates {
		file, err := r.snapshot.File(candidate)
		if err == nil {
			return Target{Origin: Local, File: file}
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return Target{Origin: Unusable, Fault: source.AsFault(candidate, err)}
		}
	}
	return Target{Origin: Missing}
}

func withoutVersion(specifier string) string {
	name, subpath := splitPackage(specifier)
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	return name + subpath[1:]
}
