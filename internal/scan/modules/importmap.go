package modules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// mapping is one entry of an import map.
type mapping struct {
	file       *source.File
	key, value string
	// scope is the directory whose imports it is for, or with oneFile the file. The greater depth wins.
	scope   string
	oneFile bool
	depth   int
	// hasSubpaths is set in deno.json itself, where the key of a package stands for its subpaths too.
	hasSubpaths bool
}

func (r *Resolver) importMaps() []mapping { return r.config().mappings }

// isValid is false for an entry that sends Deno on to node_modules.
func (m *mapping) isValid() bool {
	scheme, _ := plugin.CutScheme(m.value)
	return (scheme != "" || isRelative(m.value) || strings.HasPrefix(m.value, "/")) && (!strings.HasSuffix(m.key, "/") || strings.HasSuffix(m.value, "/"))
}

// isBare reports whether a specifier is a name that an import map may give a meaning to.
func isBare(specifier string) bool {
	scheme, _ := plugin.CutScheme(specifier)
	return scheme == "" && !isRelative(specifier) && !strings.HasPrefix(specifier, "/") && !slices.Contains(builtinModules, specifier)
}

// applyMap returns the entry that an import falls under, and what that makes of it.
func (r *Resolver) applyMap(from, specifier string, how search) (*mapping, string) {
	mappings := r.importMaps()
	if len(mappings) == 0 || source.IsInstalled(from) {
		return nil, ""
	}
	scopes := slices.Collect(r.snapshot.Upwards(from))
	for i, entry := range mappings {
		key, name := entry.key, specifier
		if isRelative(key) != isRelative(name) || !slices.Contains(scopes, entry.scope) || entry.oneFile && entry.scope != from {
			continue
		}
		if isRelative(key) {
			key, name = r.pathKey(path.Dir(entry.file.Name), key), r.pathKey(path.Dir(from), name)
		}
		rest, matches := strings.CutPrefix(name, key)
		scheme, _ := plugin.CutScheme(entry.value)
		hasSubpaths := (scheme == lockfile.NPM || scheme == lockfile.JSR) && (entry.hasSubpaths || how.lenient)
		if matches && (rest == "" || strings.HasSuffix(key, "/") || rest[0] == '/' && hasSubpaths) {
			if entry.value == "" || !entry.isValid() && !how.lenient {
				break
			}
			return &mappings[i], entry.value + rest
		}
	}
	return nil, ""
}

// pathKey writes a path so that one below a directory starts with the directory's.
func (r *Resolver) pathKey(dir, relative string) string {
	var query string
	if start := strings.IndexAny(relative, "?#"); start >= 0 {
		query = relative[start:]
	}
	relative = urlPath(relative)
	name, _ := r.snapshot.Join(dir, relative)
	key := strings.TrimSuffix("./"+name, "/.")
	if strings.HasSuffix(relative, "/") {
		key += "/"
	}
	return key + query
}

// throughMap resolves an import that a map may have a say in. Only a bare name gets its meaning from one.
func (r *Resolver) throughMap(from, specifier string, how search) Target {
	entry, mapped := r.applyMap(from, specifier, how)
	if entry == nil || how.require {
		target := r.unmapped(path.Dir(from), specifier, how)
		// Deno reads looser JSON than we do.
		if unread := r.config().unread; unread != "" && target.Origin == Local && !how.require && isBare(specifier) && !source.IsInstalled(from) {
			target.Problem = &plugin.Diagnostic{ID: "import-map", Message: fmt.Sprintf("%s could not be read, and may give %q another meaning", unread, specifier), Help: "Mend that file: see the notes."}
		}
		return target
	}
	redirected := r.unmapped(path.Dir(entry.file.Name), mapped, how)
	if isBare(specifier) {
		redirected.Mapped = mapped
		return redirected
	}
	target := r.unmapped(path.Dir(from), specifier, how)
	if target.Origin != redirected.Origin || target.File != redirected.File || target.Builtin != redirected.Builtin || target.Origin == Remote {
		redirected.Mapped, target.Also = mapped, &redirected
		target.Problem = &plugin.Diagnostic{ID: "import-map", Message: fmt.Sprintf("%s maps %q, which is a built-in, a path or a URL", entry.file.Name, entry.key),
			Help: "Map only a name of your own, such as `@std/path`, and import that."}
	}
	return target
}
