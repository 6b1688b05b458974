package modules

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// mapping is one entry of an import map.
type mapping struct {
	file       *source.File
	key, value string
	// scope is the file or directory whose imports it is for, and depth how many elements that has below the root.
	scope string
	depth int
}

type denoConfig struct {
	Imports   map[string]any
	Scopes    map[string]map[string]any
	ImportMap string
}

// readImportMaps reads the deno.json of the plugin and of each directory above it. The narrowest scope comes first, and in it the longest key.
func (r *Resolver) readImportMaps() (mappings []mapping) {
	for dir := range r.snapshot.Upwards(".") {
		file, config := r.readConfig(path.Join(dir, "deno.json"))
		if file == nil {
			file, config = r.readConfig(path.Join(dir, "deno.jsonc"))
		}
		if name, inside := r.snapshot.Join(dir, config.ImportMap); inside && config.ImportMap != "" && config.Imports == nil && config.Scopes == nil {
			file, config = r.readConfig(name)
		}
		add := func(scope string, depth int, table map[string]any) {
			depth += 2 * len(slices.Collect(r.snapshot.Upwards(scope)))
			for key, value := range table {
				if text, ok := value.(string); ok && key != "" {
					mappings = append(mappings, mapping{file, key, text, scope, depth})
				}
			}
		}
		add(dir, 0, config.Imports)
		for scope, table := range config.Scopes {
			if name, inside := r.snapshot.Join(path.Dir(file.Name), scope); inside {
				add(name, 1, table)
			}
		}
	}
	slices.SortFunc(mappings, func(a, b mapping) int {
		return cmp.Or(b.depth-a.depth, len(b.key)-len(a.key), strings.Compare(a.key, b.key), strings.Compare(a.value, b.value))
	})
	return mappings
}

func (r *Resolver) readConfig(name string) (file *source.File, config denoConfig) {
	file, err := r.snapshot.File(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, config
	} else if err == nil && strings.Count(file.Text, "[")+strings.Count(file.Text, "{") > maxConfigValues {
		err = errors.New("it holds too many arrays and objects")
	} else if err == nil && strings.TrimSpace(file.Text) != "" {
		var plain []byte
		if plain, err = hujson.Standardize([]byte(file.Text + "\n")); err == nil {
			err = json.Unmarshal(plain, &config)
		}
	}
	if err != nil {
		r.note(name, Problem{"unread-config", fmt.Sprintf("no import map is taken from this file: %v", cause(err)), "Mend the file."})
		return nil, denoConfig{}
	}
	return file, config
}

// maxConfigValues bounds the nesting, which the parser of comments does not.
const maxConfigValues = 10_000

func cause(err error) string {
	if fault, ok := errors.AsType[*source.Fault](err); ok {
		return fault.Reason
	}
	return strings.TrimPrefix(err.Error(), "hujson: ")
}

// isBare reports whether a specifier is a name that an import map may give a meaning to.
func isBare(specifier string) bool {
	scheme, _ := Scheme(specifier)
	return scheme == "" && !isRelative(specifier) && !strings.HasPrefix(specifier, "/") && !slices.Contains(builtinModules, specifier)
}

// applyMap returns the entry that an import falls under, and what that makes of it.
func (r *Resolver) applyMap(from, specifier string) (*mapping, string) {
	mappings := r.importMaps()
	if len(mappings) == 0 || IsInstalled(from) {
		return nil, ""
	}
	scopes := slices.Collect(r.snapshot.Upwards(from))
	for i, entry := range mappings {
		key, name := entry.key, specifier
		if isRelative(key) != isRelative(name) || !slices.Contains(scopes, entry.scope) {
			continue
		}
		if isRelative(key) {
			key, name = r.pathKey(path.Dir(entry.file.Name), key), r.pathKey(path.Dir(from), name)
		}
		rest, matches := strings.CutPrefix(name, key)
		scheme, _ := Scheme(entry.value)
		if isPackage := scheme == lockfile.NPM || scheme == lockfile.JSR; matches && (rest == "" || strings.HasSuffix(key, "/") || rest[0] == '/' && isPackage) {
			return &mappings[i], entry.value + rest
		}
	}
	return nil, ""
}

// pathKey writes a path so that one below a directory starts with the directory's.
func (r *Resolver) pathKey(dir, relative string) string {
	name, _ := r.snapshot.Join(dir, relative)
	key := strings.TrimSuffix("./"+name, "/.")
	if strings.HasSuffix(relative, "/") {
		key += "/"
	}
	return key
}

// throughMap resolves an import that a map may have a say in. Only a bare name gets its meaning from one.
func (r *Resolver) throughMap(from, specifier string, how search) Target {
	entry, mapped := r.applyMap(from, specifier)
	if entry == nil || how.require {
		return r.unmapped(path.Dir(from), specifier, how)
	}
	redirected := r.unmapped(path.Dir(entry.file.Name), mapped, how)
	if isBare(specifier) {
		redirected.Mapped = mapped
		return redirected
	}
	target := r.unmapped(path.Dir(from), specifier, how)
	if target.Origin != redirected.Origin || target.File != redirected.File || target.Builtin != redirected.Builtin || target.Origin == Remote {
		redirected.Mapped, target.Also = mapped, &redirected
		target.Problem = &Problem{"import-map", fmt.Sprintf("%s maps %q, which is a built-in, a path or a URL", entry.file.Name, entry.key),
			"Map only a name of your own, such as `@std/path`, and import that."}
	}
	return target
}
