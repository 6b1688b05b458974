package modules

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

type packageJSON struct {
	Main, Module     string
	Exports, Imports json.RawMessage
	fault            *source.Fault
}

type packageCache struct{ byDir sync.Map }

// packageIn returns the package.json of dir, or nil.
func (r *Resolver) packageIn(dir string) *packageJSON {
	if cached, ok := r.packages.byDir.Load(dir); ok {
		return cached.(*packageJSON)
	}
	name := path.Join(dir, "package.json")
	var found *packageJSON
	if file, err := r.snapshot.File(name); err == nil {
		found = new(packageJSON)
		// A field of the wrong type is left empty, as Node does.
		if err, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(file.Text), found)); ok {
			found.fault = source.FaultIn(name, "it is not JSON: "+err.Error(), "Install the package again.")
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		found = &packageJSON{fault: source.AsFault(name, err)}
	}
	r.packages.byDir.Store(dir, found)
	return found
}

// splitPackage returns a bare specifier's package and its subpath, which is "." or starts with "./".
func splitPackage(specifier string) (name, subpath string) {
	elements := 1
	if strings.HasPrefix(specifier, "@") {
		elements = 2
	}
	parts := strings.Split(specifier, "/")
	name = strings.Join(parts[:min(elements, len(parts))], "/")
	return name, "." + specifier[len(name):]
}

func (r *Resolver) inPackage(from, specifier string, require bool) Target {
	name, subpath := splitPackage(specifier)
	for dir := path.Dir(from); fs.ValidPath(name); dir = path.Dir(dir) {
		root := path.Join(dir, "node_modules", name)
		var target Target
		switch found := r.packageIn(root); {
		case found != nil && len(found.Exports) > 0 && string(found.Exports) != "null":
			target = r.mapped(root, lookUp(found.Exports, subpath, require))
		case subpath == ".":
			target = r.directory(root, !require)
		default:
			target = r.relative(root, subpath)
		}
		if target.Origin != Missing {
			return target
		}
		if dir == "." {
			break
		}
	}
	return Target{Origin: Remote}
}

func (r *Resolver) privateImport(from, specifier string, require bool) Target {
	for dir := path.Dir(from); ; dir = path.Dir(dir) {
		if found := r.packageIn(dir); found != nil {
			mapped := lookUp(found.Imports, specifier, require)
			if mapped != "" && mapped[0] != '#' {
				return r.Resolve(path.Join(dir, "package.json"), mapped, require)
			}
			return Target{Origin: Remote}
		}
		if dir == "." {
			return Target{Origin: Remote}
		}
	}
}

func (r *Resolver) mapped(root, relative string) Target {
	if relative == "" {
		return Target{Origin: Missing}
	}
	return r.relative(root, relative)
}

// directory finds the main file of dir.
func (r *Resolver) directory(dir string, preferModule bool) Target {
	var mains []string
	if found := r.packageIn(dir); found != nil {
		if found.fault != nil {
			return Target{Origin: Unusable, Fault: found.fault}
		}
		if preferModule {
			mains = append(mains, found.Module)
		}
		mains = append(mains, found.Main, path.Join(found.Main, "index"))
	}
	for _, main := range append(mains, "index") {
		name := path.Join(dir, main)
		if !fs.ValidPath(name) {
			return Target{Origin: Outside}
		}
		if main == "" {
			continue
		}
		if target := r.file(name); target.Origin != Missing {
			return target
		}
	}
	return Target{Origin: Missing}
}

type jsonMember struct {
	key   string
	value json.RawMessage
}

// members returns an object's members in order, which decides between conditions.
func members(object json.RawMessage) (list []jsonMember) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		key, _ := decoder.Token()
		var member jsonMember
		if member.key, _ = key.(string); decoder.Decode(&member.value) != nil {
			break
		}
		list = append(list, member)
	}
	return list
}

// lookUp finds key in the "exports" or "imports" of a package.json.
func lookUp(table json.RawMessage, key string, require bool) string {
	entries := members(table)
	if key == "." && (len(entries) == 0 || !strings.HasPrefix(entries[0].key, ".")) {
		return chooseCondition(table, require, 0)
	}
	best, longest := "", -1
	for _, entry := range entries {
		if entry.key == key {
			return chooseCondition(entry.value, require, 0)
		}
		before, after, isPattern := strings.Cut(entry.key, "*")
		middle, hasPrefix := strings.CutPrefix(key, before)
		middle, hasSuffix := strings.CutSuffix(middle, after)
		if isPattern && hasPrefix && hasSuffix && len(before) > longest {
			best, longest = strings.ReplaceAll(chooseCondition(entry.value, require, 0), "*", middle), len(before)
		}
	}
	return best
}

const maxConditionDepth = 16

func chooseCondition(value json.RawMessage, require bool, depth int) (file string) {
	if json.Unmarshal(value, &file) == nil || depth > maxConditionDepth {
		return file
	}
	var choices []json.RawMessage
	_ = json.Unmarshal(value, &choices) // not an array: an object of conditions
	for _, member := range members(value) {
		if key := member.key; key == "deno" || key == "node" || key == "default" || require && key == "require" || !require && key == "import" {
			choices = append(choices, member.value)
		}
	}
	for _, choice := range choices {
		if file := chooseCondition(choice, require, depth+1); file != "" {
			return file
		}
	}
	return ""
}
