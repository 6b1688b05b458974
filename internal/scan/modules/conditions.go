package modules

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

// lookUp finds key in the "exports" or "imports" of a package.json. It returns "" for none.
func lookUp(table json.RawMessage, key string, how search) string {
	entries := members(table)
	choices := conditions{search: how, allowBare: key[0] == '#'}
	if key == "." && (len(entries) == 0 || !strings.HasPrefix(entries[0].key, ".")) {
		return choices.choose(table)
	}
	var best jsonMember
	var filler string
	for _, entry := range entries {
		if entry.key == key && !strings.Contains(key, "*") {
			return choices.choose(entry.value)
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
	stars := 1
	if how.lenient {
		stars = -1 // as in Node
	}
	return strings.Replace(choices.choose(best.value), "*", filler, stars)
}

type conditions struct {
	search
	allowBare bool
}

func (c conditions) holds(key string) bool {
	switch key {
	case "deno":
		return !c.require || c.lenient
	case "import":
		return !c.require
	case "require":
		return c.require
	}
	return key == "node" || key == "module-sync" || key == "default"
}

func (c conditions) choose(value json.RawMessage) string {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	return c.next(decoder).file
}

// choice is a target. An invalid target ends the search in an object of conditions, but not in an array.
type choice struct {
	file    string
	invalid bool
}

// next reads a whole value in one pass, however deep it is.
func (c conditions) next(decoder *json.Decoder) (chosen choice) {
	token, _ := decoder.Token()
	if file, isText := token.(string); isText && c.isValid(file) {
		return choice{file: file}
	} else if isText || token != json.Delim('[') && token != json.Delim('{') {
		return choice{invalid: isText}
	}
	var order []string
	byKey := map[string]choice{}
	for decoder.More() {
		if token == json.Delim('[') {
			if item := c.next(decoder); chosen.file == "" {
				chosen = item
			}
			continue
		}
		name, _ := decoder.Token()
		key, _ := name.(string)
		if member := c.next(decoder); c.holds(key) {
			order, byKey[key] = append(order, key), member
		}
	}
	_, _ = decoder.Token() // the closing bracket
	for _, key := range order {
		chosen = cmp.Or(chosen, byKey[key])
	}
	return chosen
}

// isValid is false for a target that Deno passes over, as it leaves the package.
func (c conditions) isValid(target string) bool {
	inside, isPath := strings.CutPrefix(target, "./")
	if !isPath {
		scheme, _ := plugin.CutScheme(target)
		leaves := strings.HasPrefix(target, "../") || strings.HasPrefix(target, "/")
		return c.allowBare && (scheme == "" || scheme == "node" || c.lenient) && !leaves
	}
	return !slices.ContainsFunc(strings.Split(strings.ReplaceAll(inside, `\`, "/"), "/"), func(element string) bool {
		return element == "." || element == ".." || element == "node_modules"
	})
}
