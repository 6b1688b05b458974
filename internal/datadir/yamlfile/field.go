// Package yamlfile reads the YAML that people write by hand, with errors that name the line and the key.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// Field is a value in the file, with what an error needs to point at it.
type Field struct {
	file string
	Line int
	// Key is the whole path, such as plugins.weather.trust, and Name its last part.
	Key, Name string
	Depth     int
	Node      *yaml.Node
}

// Parse returns the root of a file's first document.
func Parse(path string, text []byte) (Field, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return Field{}, syntaxError(path, text, err)
	}
	root := Field{file: path, Line: 1, Node: &yaml.Node{Kind: yaml.MappingNode}}
	if len(document.Content) > 0 {
		root.Node = document.Content[0]
	}
	return root, nil
}

// ParseOnly is Parse for a file in which a further document would be lost.
func ParseOnly(path string, text []byte) (Field, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	root := Field{file: path, Line: 1, Node: &yaml.Node{Kind: yaml.MappingNode}}
	for first := true; ; first = false {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil && first:
			return Field{}, syntaxError(path, text, err)
		case err != nil:
			return Field{}, fmt.Errorf("%s: after its first document: %w", path, err)
		case first:
			root.Node = document.Content[0]
		case document.Content[0].ShortTag() != "!!null":
			return Field{}, Field{file: path, Line: document.Line}.Errorf("a second document starts here; remove the line with ---")
		}
	}
}

// syntaxError finds the line and key at fault. The parser names the line where
// the enclosing block starts, or none, so this looks for the shortest run of
// lines that fails in the same way.
func syntaxError(path string, text []byte, cause error) error {
	lines := bytes.SplitAfter(text, []byte("\n"))
	index := sort.Search(len(lines), func(last int) bool {
		err := yaml.Unmarshal(bytes.Join(lines[:last+1], nil), new(yaml.Node))
		return err != nil && err.Error() == cause.Error()
	})
	// The parser may notice only on the next line.
	for suspect := index; suspect >= max(index-1, 0); suspect-- {
		if space := nameOddSpace(string(lines[suspect])); space != "" {
			return spacingError(path, suspect+1, space)
		}
	}
	at := Field{file: path, Line: index + 1}
	if key := regexp.MustCompile(`^\s*([\w-]+):\s`).FindSubmatch(lines[index]); key != nil {
		at.Key = string(key[1])
	}
	message := regexp.MustCompile(`^yaml: (line \d+: )?`).ReplaceAllString(cause.Error(), "")
	if strings.HasPrefix(message, "unknown anchor") {
		message = "unknown anchor; quote a value that starts with *"
	}
	return at.Errorf("not valid YAML: %s", message)
}

// Errorf returns an error that starts with the file, the line and the key.
func (f Field) Errorf(format string, args ...any) error {
	place := fmt.Sprintf("%s:%d", f.file, f.Line)
	if f.Key != "" {
		place += ": " + f.Key
	}
	err := fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))
	if f.Node != nil && nameOddSpace(f.Name+f.Node.Value) != "" {
		return fmt.Errorf("%w; it has %s", err, nameOddSpace(f.Name+f.Node.Value))
	}
	return err
}

func (f Field) child(key, name string, line int, node *yaml.Node) Field {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return Field{file: f.file, Line: line, Key: key, Name: name, Depth: f.Depth + 1, Node: node}
}

// IsNull reports whether the value was left empty.
func (f Field) IsNull() bool { return f.Node.ShortTag() == "!!null" }

// Fields returns a mapping's entries, those merged in with `<<` last.
func (f Field) Fields() ([]Field, error) { return f.unmergedFields(map[*yaml.Node]bool{}) }

// unmergedFields reads each mapping once, however often anchors repeat it.
func (f Field) unmergedFields(merged map[*yaml.Node]bool) ([]Field, error) {
	if f.IsNull() || merged[f.Node] {
		return nil, nil
	}
	if f.Node.Kind != yaml.MappingNode {
		return nil, f.Errorf("must hold `key: value` lines")
	}
	merged[f.Node] = true
	var fields, merges []Field
	lines := map[string]int{}
	for pair := range slices.Chunk(f.Node.Content, 2) {
		name := pair[0]
		if name.Kind != yaml.ScalarNode {
			return nil, f.Errorf("has a key that is not a name; quote a value that starts with {")
		}
		child := f.child(strings.TrimPrefix(f.Key+"."+name.Value, "."), name.Value, name.Line, pair[1])
		if name.ShortTag() == "!!merge" {
			merges = append(merges, child.Items()...)
			continue
		}
		if first, seen := lines[name.Value]; seen {
			return nil, child.Errorf("is already set on line %d", first)
		}
		lines[name.Value] = name.Line
		fields = append(fields, child)
	}
	for _, merge := range merges {
		merge.Key = f.Key
		inherited, err := merge.unmergedFields(merged)
		if err != nil {
			return nil, err
		}
		for _, child := range inherited {
			if _, seen := lines[child.Name]; !seen {
				lines[child.Name] = child.Line
				fields = append(fields, child)
			}
		}
	}
	return fields, nil
}

// Items returns a list's elements. A single value is a list of one.
func (f Field) Items() []Field {
	if f.IsNull() {
		return nil
	}
	if f.Node.Kind != yaml.SequenceNode {
		return []Field{f}
	}
	items := make([]Field, len(f.Node.Content))
	for i, node := range f.Node.Content {
		items[i] = f.child(fmt.Sprintf("%s[%d]", f.Key, i), "", node.Line, node)
	}
	return items
}

// OneOf returns the choice that the value spells, in any case.
func (f Field) OneOf(choices ...string) (string, error) {
	for _, choice := range choices {
		if strings.EqualFold(f.Node.Value, choice) {
			return choice, nil
		}
	}
	last := len(choices) - 1
	return "", f.Errorf("must be %s or %s", strings.Join(choices[:last], ", "), choices[last])
}

// Boolean also takes yes, no, on and off.
func (f Field) Boolean() (bool, error) {
	switch strings.ToLower(f.Node.Value) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, f.Errorf("must be true or false")
}

// oddSpacing matches a tab in the indentation, and a space that YAML reads as a letter.
var oddSpacing = plaintext.Pattern(`^ *\t|[^\PZ ]`)

// nameOddSpace returns what the first odd space in a text is called, or "".
func nameOddSpace(text string) string {
	switch space, _ := utf8.DecodeLastRuneInString(oddSpacing().FindString(text)); space {
	case utf8.RuneError:
		return ""
	case '\t':
		return "a tab in its indentation"
	case '\u00a0':
		return "a no-break space (U+00A0)"
	default:
		return fmt.Sprintf("the unusual space %U", space)
	}
}

func spacingError(path string, line int, space string) error {
	return Field{file: path, Line: line}.Errorf("this line has %s, where YAML needs plain spaces", space)
}

// CheckSpacing refuses a key that starts or ends with an odd space. It looks like another key, or like a key at another depth.
func CheckSpacing(fields ...Field) error {
	for _, f := range fields {
		if space := nameOddSpace(f.Name); space != "" && strings.TrimSpace(f.Name) != f.Name {
			return spacingError(f.file, f.Line, space)
		}
	}
	return nil
}
