package config

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/triggerfish/triggerfish/internal/scan/manifest"
)

// field is a value in the file, with what an error needs to point at it.
type field struct {
	file string
	line int
	// key is the whole path, such as plugins.weather.trust, and name its last part.
	key, name string
	depth     int
	node      *yaml.Node
}

func parse(path string, text []byte) (field, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return field{}, syntaxError(path, text, err)
	}
	root := field{file: path, line: 1, node: &yaml.Node{Kind: yaml.MappingNode}}
	if len(document.Content) > 0 {
		root.node = document.Content[0]
	}
	return root, nil
}

// syntaxError finds the line and key at fault. The parser names the line where
// the enclosing block starts, or none, so this looks for the shortest run of
// lines that fails in the same way.
func syntaxError(path string, text []byte, cause error) error {
	lines := bytes.SplitAfter(text, []byte("\n"))
	index, _ := slices.BinarySearchFunc(lineEnds(lines), cause.Error(), func(end int, message string) int {
		if err := yaml.Unmarshal(text[:end], new(yaml.Node)); err != nil && err.Error() == message {
			return 1
		}
		return -1
	})
	at := field{file: path, line: index + 1}
	if key := regexp.MustCompile(`^\s*([\w-]+):\s`).FindSubmatch(lines[index]); key != nil {
		at.key = string(key[1])
	}
	message := regexp.MustCompile(`^yaml: (line \d+: )?`).ReplaceAllString(cause.Error(), "")
	if strings.HasPrefix(message, "unknown anchor") {
		message = "unknown anchor; quote a value that starts with *"
	}
	return at.errorf("not valid YAML: %s", message)
}

func lineEnds(lines [][]byte) []int {
	ends, end := make([]int, len(lines)), 0
	for i, line := range lines {
		end += len(line)
		ends[i] = end
	}
	return ends
}

func (f field) errorf(format string, args ...any) error {
	place := fmt.Sprintf("%s:%d", f.file, f.line)
	if f.key != "" {
		place += ": " + f.key
	}
	err := fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))
	if f.node != nil {
		for _, r := range f.name + f.node.Value {
			if isOddSpace(r) {
				return fmt.Errorf("%w; it has %s", err, nameSpace(r))
			}
		}
	}
	return err
}

func (f field) child(key, name string, line int, node *yaml.Node) field {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return field{file: f.file, line: line, key: key, name: name, depth: f.depth + 1, node: node}
}

func (f field) isNull() bool { return f.node.ShortTag() == "!!null" }

// fields returns a mapping's entries, those merged in with `<<` last.
func (f field) fields() ([]field, error) { return f.unmergedFields(map[*yaml.Node]bool{}) }

// unmergedFields reads each mapping once, however often anchors repeat it.
func (f field) unmergedFields(merged map[*yaml.Node]bool) ([]field, error) {
	if f.isNull() || merged[f.node] {
		return nil, nil
	}
	if f.node.Kind != yaml.MappingNode {
		return nil, f.errorf("must hold `key: value` lines")
	}
	merged[f.node] = true
	var fields, merges []field
	lines := map[string]int{}
	for pair := range slices.Chunk(f.node.Content, 2) {
		name := pair[0]
		if name.Kind != yaml.ScalarNode {
			return nil, f.errorf("has a key that is not a name; quote a value that starts with {")
		}
		child := f.child(strings.TrimPrefix(f.key+"."+name.Value, "."), name.Value, name.Line, pair[1])
		if name.ShortTag() == "!!merge" {
			merges = append(merges, child.items()...)
			continue
		}
		if first, seen := lines[name.Value]; seen {
			return nil, child.errorf("is already set on line %d", first)
		}
		lines[name.Value] = name.Line
		fields = append(fields, child)
	}
	for _, merge := range merges {
		merge.key = f.key
		inherited, err := merge.unmergedFields(merged)
		if err != nil {
			return nil, err
		}
		for _, child := range inherited {
			if _, seen := lines[child.name]; !seen {
				lines[child.name] = child.line
				fields = append(fields, child)
			}
		}
	}
	return fields, nil
}

// items returns a list's elements. A single value is a list of one.
func (f field) items() []field {
	if f.isNull() {
		return nil
	}
	if f.node.Kind != yaml.SequenceNode {
		return []field{f}
	}
	items := make([]field, len(f.node.Content))
	for i, node := range f.node.Content {
		items[i] = f.child(f.key+"["+strconv.Itoa(i)+"]", "", node.Line, node)
	}
	return items
}

// oneOf returns the choice that the value spells, in any case.
func (f field) oneOf(choices ...string) (string, error) {
	for _, choice := range choices {
		if strings.EqualFold(f.node.Value, choice) {
			return choice, nil
		}
	}
	last := len(choices) - 1
	return "", f.errorf("must be %s or %s", strings.Join(choices[:last], ", "), choices[last])
}

func (f field) boolean() (bool, error) {
	switch strings.ToLower(f.node.Value) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, f.errorf("must be true or false")
}

func (f field) classification() (string, error) {
	return f.oneOf(manifest.Public.String(), manifest.Internal.String(), manifest.Confidential.String(), manifest.Restricted.String())
}
