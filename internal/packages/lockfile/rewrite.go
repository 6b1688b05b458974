package lockfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path"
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
	// Members are by directory. It is nil unless the plugin is the root of a workspace.
	Members map[string]Asked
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
	if w.Members != nil {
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

func withoutLogin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	} else if parsed.User == nil {
		return address
	}
	parsed.User = nil
	return parsed.String()
}

// ParseFresh is ParseDeno for what the user's Deno has just written. File writes those of its addresses that Deno could not
// guess, without what may be a credential. The others are left out, so that the lock serves with any mirror.
func ParseFresh(text string) (*Deno, error) {
	lock, err := ParseDeno(text)
	if err != nil {
		return nil, err
	}
	var file struct {
		NPM map[string]struct{ Tarball string }
	}
	lock.tarballs, err = map[string]string{}, json.Unmarshal([]byte(text), &file)
	for id, entry := range file.NPM {
		pin := lock.pin(id)
		address, _, _ := strings.Cut(withoutLogin(entry.Tarball), "?")
		if address != "" && !strings.HasSuffix(address, fmt.Sprintf("/%s/-/%s-%s.tgz", pin.Name, path.Base(pin.Name), pin.Version)) {
			lock.tarballs[pin.String()] = address
		}
	}
	return lock, err
}

// KeepTarballs takes the addresses of a lock that this one was made from.
func (d *Deno) KeepTarballs(earlier *Deno) {
	all := map[string]string{}
	maps.Copy(all, earlier.tarballs)
	maps.Copy(all, d.tarballs)
	d.tarballs = all
}

// CheckDigests returns an error if a version that an earlier lock pinned now has another digest.
func (d *Deno) CheckDigests(earlier *Deno) error {
	pinned := map[string]Pin{}
	for id := range earlier.NPM {
		pinned[earlier.pin(id).String()] = earlier.pin(id)
	}
	for _, id := range slices.Sorted(maps.Keys(d.NPM)) {
		if pin := d.pin(id); pinned[pin.String()].valid() && pin.contradicts(pinned[pin.String()]) {
			return fmt.Errorf("the registry has another digest for %s than deno.lock", pin)
		}
	}
	return nil
}
