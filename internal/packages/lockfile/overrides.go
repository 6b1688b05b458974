package lockfile

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// Override puts another version in the place of a package, in the words of any manager.
type Override struct {
	// Below are the packages under which it holds, the outermost first.
	Below []Specifier
	Of    Specifier
	// With is written as a dependency is.
	With string
	// Field says where it was read.
	Field string
}

// Overrides are those of one project.
type Overrides []Override

func selector(text string) Specifier {
	name, versions := splitVersion(text)
	return NewSpecifier(NPM, name, strings.TrimPrefix(versions, "npm:"))
}

// maxOverrideDepth bounds the work, since each level is decoded by itself.
const maxOverrideDepth = 16

// NestedOverrides reads the "overrides" of npm and Bun.
func NestedOverrides(field string, table json.RawMessage, below ...Specifier) (all Overrides) {
	var entries map[string]json.RawMessage
	_ = json.Unmarshal(table, &entries) // what is no object overrides nothing
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		path, with := below, ""
		if key != "." {
			path = append(slices.Clone(below), selector(key))
		}
		if json.Unmarshal(entries[key], &with) == nil && len(path) > 0 {
			all = append(all, Override{path[:len(path)-1], path[len(path)-1], with, field})
		} else if key != "." && len(path) < maxOverrideDepth {
			all = append(all, NestedOverrides(field, entries[key], path...)...)
		}
	}
	return all
}

// A step of a path is a name, perhaps with a range. pnpm joins steps with ">", which a range may hold too, and Yarn with "/".
var pathStep = plaintext.Pattern(`(?:@[\w.~-]+/)?[\w.~-]+(?:@>?(?:[ |]>|[^>/])*)?`)

// FlatOverrides reads the "overrides" of pnpm, and the "resolutions" of Yarn.
func FlatOverrides(field string, table map[string]string) (all Overrides) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		var path []Specifier
		for _, step := range pathStep().FindAllString(key, maxOverrideDepth) {
			path = append(path, selector(step))
		}
		if len(path) > 0 {
			all = append(all, Override{path[:len(path)-1], path[len(path)-1], table[key], field})
		}
	}
	return all
}

// Patches reads "patchedDependencies", as overrides that no registry can answer.
func Patches(field string, table map[string]string) (all Overrides) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		all = append(all, Override{Of: selector(key), With: "patch:", Field: field})
	}
	return all
}

// replacement is not Valid for a path, an address or a patch, nor for pnpm's "-", which removes the package.
func (o Override) replacement() Specifier {
	with := strings.TrimPrefix(o.With, "npm:")
	switch {
	case with == "-":
		return Specifier{}
	case with != "" && strings.ContainsAny(with[:1], "^~<>=*0123456789") && !strings.Contains(with, "@"):
		return NewSpecifier(NPM, o.Of.Name, with) // Yarn may write a range after "npm:"
	}
	return Dependency(o.Of.Name, o.With)
}

func (o Override) isFromRegistry() bool {
	return o.replacement().Valid() && o.replacement().Registry == NPM
}

func (s Specifier) selects(name, version string) bool { return s.Name == name && s.Allows(version) }

// replacing returns the range that Yarn takes for a dependency of parent, which may be nil.
func (all Overrides) replacing(parent *Package, name, versions string) string {
	declared := selector(name + "@" + versions)
	for _, depth := range []int{1, 0} {
		for _, o := range all {
			if o.Field == "resolutions" && len(o.Below) == depth && (o.Of == declared || o.Of == selector(name)) &&
				(depth == 0 || parent != nil && o.Below[0].selects(parent.Name, parent.Version)) {
				return o.With
			}
		}
	}
	return versions
}

// Allow reports whether an override asks for that version of a package.
func (all Overrides) Allow(name, version string) bool {
	return slices.ContainsFunc(all, func(o Override) bool {
		return o.Of.Name == name && o.isFromRegistry() && o.replacement().selects(name, version)
	})
}

// ForDeno returns the overrides as npm writes them, but for those that hold anything other than names and ranges.
func (all Overrides) ForDeno() map[string]any {
	top := map[string]any{}
	for _, o := range all {
		path, table := append(slices.Clone(o.Below), o.Of), top
		if !o.isFromRegistry() || slices.ContainsFunc(path, func(s Specifier) bool { return !s.Valid() }) {
			continue
		}
		for _, step := range path {
			key := strings.TrimPrefix(step.String(), NPM+":")
			if table[key] == nil {
				table[key] = map[string]any{}
			}
			table = table[key].(map[string]any)
		}
		if table["."] = o.replacement().Range; o.replacement().Name != o.Of.Name {
			table["."] = o.replacement().key()
		}
	}
	return top
}
