package modules

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// PackageJSON is the name of npm's manifest.
const PackageJSON = "package.json"

type packageJSON struct {
	file *source.File
	// dir is free of links.
	dir                         string
	name, version, main, module string
	// kind is the field "type".
	kind             string
	exports, imports json.RawMessage
	fields           map[string]json.RawMessage
	tables           map[string]map[string]string
	// aliases is made on first use, by namesFor.
	aliases map[string][]string
	fault   *source.Fault
}

// parsePackageJSON reads keys by their exact case, takes a number for its text, and leaves a field of another type empty, as Deno does.
func parsePackageJSON(file *source.File) *packageJSON {
	found := &packageJSON{file: file, dir: path.Dir(file.Name), tables: map[string]map[string]string{}}
	if err, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(file.Text), &found.fields)); ok && strings.TrimSpace(file.Text) != "" {
		found.fault = source.FaultIn(file.Name, "it is not JSON: "+err.Error(), "Install the package again.")
	}
	for key, field := range map[string]*string{"name": &found.name, "version": &found.version, "main": &found.main, "module": &found.module} {
		if value := found.fields[key]; json.Unmarshal(value, field) != nil && bytes.IndexAny(value, "-0123456789") == 0 {
			*field = string(value)
		}
	}
	if exports := found.fields["exports"]; bytes.IndexAny(exports, `"[{`) == 0 {
		found.exports = exports
	}
	if imports := found.fields["imports"]; bytes.HasPrefix(imports, []byte("{")) {
		found.imports = imports
	}
	_ = json.Unmarshal(found.fields["type"], &found.kind)
	return found
}

// table returns a field that maps names to strings.
func (p *packageJSON) table(field string) map[string]string {
	table, known := p.tables[field]
	if !known && p.fields[field] != nil {
		_ = json.Unmarshal(p.fields[field], &table)
		p.tables[field] = table
	}
	return table
}

// packageIn returns the package.json of dir, or nil.
func (r *Resolver) packageIn(dir string) *packageJSON {
	found, known := r.packageJSONs[dir]
	if known {
		return found
	}
	name := path.Join(dir, PackageJSON)
	if file, err := r.read(name); err == nil {
		found = parsePackageJSON(file)
	} else if !errors.Is(err, fs.ErrNotExist) {
		found = &packageJSON{dir: dir, fault: source.AsFault(name, err)}
	}
	r.packageJSONs[dir] = found
	return found
}

// packageAround returns the nearest package.json at or above dir, or nil.
func (r *Resolver) packageAround(dir string) *packageJSON {
	for dir := range r.snapshot.Upwards(dir) {
		if found := r.packageIn(dir); found != nil {
			return found
		}
	}
	return nil
}

type jsonMember struct {
	key   string
	value json.RawMessage
}

// members returns an object's members in order, which decides between conditions. A repeated key has its last value.
func members(object json.RawMessage) (list []jsonMember) {
	decoder, index := json.NewDecoder(bytes.NewReader(object)), map[string]int{}
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		key, _ := decoder.Token()
		var member jsonMember
		member.key, _ = key.(string)
		if decoder.Decode(&member.value) != nil {
			break
		}
		if at, repeated := index[member.key]; repeated {
			list[at] = member
		} else {
			index[member.key], list = len(list), append(list, member)
		}
	}
	return list
}
