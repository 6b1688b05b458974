package modules

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

type packageJSON struct {
	// dir is free of links.
	dir                         string
	name, version, main, module string
	exports, imports            json.RawMessage
	fields                      map[string]json.RawMessage
	fault                       *source.Fault
}

// parsePackageJSON reads keys by their exact case, and leaves a field of the wrong type empty, as Deno does.
func parsePackageJSON(file *source.File) *packageJSON {
	found := &packageJSON{dir: path.Dir(file.Name)}
	if err, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(file.Text), &found.fields)); ok && strings.TrimSpace(file.Text) != "" {
		found.fault = source.FaultIn(file.Name, "it is not JSON: "+err.Error(), "Install the package again.")
	}
	for key, field := range map[string]*string{"name": &found.name, "version": &found.version, "main": &found.main, "module": &found.module} {
		_ = json.Unmarshal(found.fields[key], field)
	}
	if exports := found.fields["exports"]; bytes.IndexAny(exports, `"[{`) == 0 {
		found.exports = exports
	}
	found.imports = found.fields["imports"]
	return found
}

// table returns a field that maps names to strings.
func (p *packageJSON) table(field string) (table map[string]string) {
	_ = json.Unmarshal(p.fields[field], &table)
	return table
}

// packageIn returns the package.json of dir, or nil.
func (r *Resolver) packageIn(dir string) *packageJSON {
	found, known := r.packageJSONs[dir]
	if known {
		return found
	}
	name := path.Join(dir, "package.json")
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
		if member.key, _ = key.(string); decoder.Decode(&member.value) != nil {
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

// lookUp finds key in the "exports" or "imports" of a package.json. It returns "" for none.
func lookUp(table json.RawMessage, key string, require bool) string {
	entries := members(table)
	if key == "." && (len(entries) == 0 || !strings.HasPrefix(entries[0].key, ".")) {
		return conditions{require: require}.choose(table, 0)
	}
	choices := conditions{require: require, allowBare: key[0] == '#'}
	var best jsonMember
	var filler string
	for _, entry := range entries {
		if entry.key == key && !strings.Contains(key, "*") {
			return choices.choose(entry.value, 0)
		}
		before, after, isPattern := strings.Cut(entry.key, "*")
		middle, hasPrefix := strings.CutPrefix(key, before)
		middle, hasSuffix := strings.CutSuffix(middle, after)
		longest := strings.IndexByte(best.key, '*')
		if isPattern && hasPrefix && hasSuffix && middle != "" && !strings.Contains(after, "*") &&
			(len(before) > longest || len(before) == longest && len(entry.key) > len(best.key)) {
			best, filler = entry, middle
		}
	}
	return strings.ReplaceAll(choices.choose(best.value, 0), "*", filler)
}

type conditions struct{ require, allowBare bool }

const maxConditionDepth = 16

func (c conditions) choose(value json.RawMessage, depth int) (file string) {
	if json.Unmarshal(value, &file) == nil || depth > maxConditionDepth {
		if !c.isValid(file) {
			return ""
		}
		return file
	}
	var choices []json.RawMessage
	_ = json.Unmarshal(value, &choices) // not an array: an object of conditions
	for _, member := range members(value) {
		if key := member.key; slices.Contains([]string{"deno", "node", "module-sync", "default"}, key) || c.require && key == "require" || !c.require && key == "import" {
			choices = append(choices, member.value)
		}
	}
	for _, choice := range choices {
		if file := c.choose(choice, depth+1); file != "" {
			return file
		}
	}
	return ""
}

// isValid is false for a target that Deno passes over, as it leaves the package.
func (c conditions) isValid(target string) bool {
	inside, isPath := strings.CutPrefix(target, "./")
	if !isPath {
		return c.allowBare && !strings.HasPrefix(target, "../") && !strings.HasPrefix(target, "/")
	}
	return !slices.ContainsFunc(strings.Split(strings.ReplaceAll(inside, `\`, "/"), "/"), func(element string) bool {
		return element == "." || element == ".." || element == "node_modules"
	})
}
