package lockfile

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/datadir/jsonfile"
)

// Asked is what the deno.json and the package.json of one directory ask for.
type Asked struct{ Imports, Dependencies []Specifier }

// Workspace is what a plugin's manifests say. Deno keeps it in the lockfile, to notice a change.
type Workspace struct {
	Asked
	// Overrides is that field of the package.json.
	Overrides json.RawMessage
	// Members are by directory, and Links by the package of JSR that each stands for.
	Members, Links map[string]Asked
}

// object is a JSON object that is edited in place.
type object map[string]any

// child returns the object under a key, or an empty one.
func (o object) child(key string) object {
	if found, ok := o[key].(map[string]any); ok {
		return found
	}
	return object{}
}

// set removes the key if its value is empty.
func (o object) set(key string, value any) {
	switch text, _ := json.Marshal(value); string(text) {
	case "null", "{}", "[]", `""`, "false":
		delete(o, key)
	default:
		o[key] = value
	}
}

// fieldOrder is the order in which Deno writes fields, so that a rewrite changes few lines.
var fieldOrder = strings.Fields(`version specifiers jsr npm redirects remote workspace integrity dependencies optionalDependencies
	optionalPeers os cpu deprecated scripts bin tarball packageJson overrides members links`)

// MarshalJSON writes the fields that Deno knows first.
func (o object) MarshalJSON() ([]byte, error) {
	keys := slices.DeleteFunc(slices.Clone(fieldOrder), func(key string) bool { return o[key] == nil })
	known := len(keys)
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if !slices.Contains(keys[:known], key) {
			keys = append(keys, key)
		}
	}
	var fields [][]byte
	for _, key := range keys {
		name, _ := jsonfile.Encode(key)
		value, err := jsonfile.Encode(o[key])
		if err != nil {
			return nil, err
		}
		fields = append(fields, slices.Concat(name, []byte(":"), value))
	}
	return slices.Concat([]byte("{"), bytes.Join(fields, []byte(",")), []byte("}")), nil
}

func keysOf(specifiers []Specifier) (keys []string) {
	for _, specifier := range specifiers {
		keys = append(keys, specifier.key())
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (a Asked) writeTo(section object) object {
	packageJSON := section.child("packageJson")
	packageJSON.set("dependencies", keysOf(a.Dependencies))
	section.set("dependencies", keysOf(a.Imports))
	section.set("packageJson", packageJSON)
	return section
}

func (w Workspace) writeTo(section object) object {
	packageJSON := section.child("packageJson")
	packageJSON.set("overrides", w.Overrides)
	section["packageJson"] = map[string]any(packageJSON)
	if len(w.Links) > 0 {
		links := section.child("links")
		for id, asked := range w.Links {
			links[id] = Asked{Imports: asked.Imports}.writeTo(links.child(id))
		}
		section["links"] = links
	}
	if len(w.Members) > 0 {
		members := map[string]any{}
		for dir, asked := range w.Members {
			object(members).set(dir, asked.writeTo(section.child("members").child(dir)))
		}
		section.set("members", members)
	}
	return w.Asked.writeTo(section)
}

func (e DenoEntry) writeTo(entry object) object {
	for key, value := range (object{
		"integrity": e.Integrity, "dependencies": e.Dependencies, "optionalDependencies": e.OptionalDependencies,
		"optionalPeers": e.OptionalPeers, "os": e.OS, "cpu": e.CPU, "deprecated": e.Deprecated, "scripts": e.Scripts, "bin": e.Bin,
	}) {
		entry.set(key, value)
	}
	return entry
}

// File returns the text of a deno.lock. It keeps every field of the earlier one, which may be empty, that is not ours to write.
func (d *Deno) File(workspace Workspace, before string) []byte {
	var earlier map[string]any
	decoder := json.NewDecoder(strings.NewReader(before))
	decoder.UseNumber()
	_ = decoder.Decode(&earlier) // the caller has refused a damaged lock
	file, jsr, npm, byVersion := object{}, map[string]any{}, map[string]any{}, object{}
	maps.Copy(file, earlier)
	for id, entry := range d.JSR {
		jsr[id] = entry.writeTo(file.child("jsr").child(id))
	}
	for _, id := range slices.Sorted(maps.Keys(file.child("npm"))) {
		byVersion[d.pin(id).String()] = file.child("npm")[id] // its peers may have changed
	}
	for id, entry := range d.NPM {
		pin, fields := d.pin(id), object{}
		maps.Copy(fields, byVersion.child(pin.String()))
		maps.Copy(fields, file.child("npm").child(id))
		if address, kept := fields["tarball"].(string); kept {
			fields.set("tarball", withoutLogin(address))
		} else {
			fields.set("tarball", d.tarballs[pin.String()])
		}
		npm[id] = entry.writeTo(fields)
	}
	for key, value := range (object{
		"version": d.Version, "specifiers": d.Specifiers, "jsr": jsr, "npm": npm, "workspace": workspace.writeTo(file.child("workspace")),
	}) {
		file.set(key, value)
	}
	text, _ := jsonfile.Encode(file) // all of it was JSON before
	return text
}
