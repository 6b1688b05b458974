package yamlfile

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

var emptyList = plaintext.Pattern(`:\s*(\[\s*\]|null|~)`)

// AddItems returns text, whose root is given, with more items in the list under a top-level key. Each item is one line.
// It changes nothing else, where the library's encoder would drop blank lines and respace the rest.
func AddItems(root Field, text, key string, items []string) string {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	lines, top := slices.Collect(strings.Lines(text)), root.Node
	if len(lines) > 0 && !strings.HasSuffix(text, "\n") {
		lines[len(lines)-1] += newline
	}
	at := 0
	for at < len(top.Content) && top.Content[at].Value != key {
		at += 2
	}
	end := len(lines)
	if marker := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "..." && line[0] == '.' }); marker >= 0 {
		end = marker
	}
	indent := strings.Repeat(" ", max(top.Column-1, 0))
	dash, heading := indent+"  - ", indent+key+":"+newline
	switch isFlow := top.Style&yaml.FlowStyle != 0; {
	case at == len(top.Content) && isFlow:
		return afterBracket(lines, top, fmt.Sprintf("%s: [%s]", key, strings.Join(items, ", ")))
	case at == len(top.Content):
	case top.Content[at+1].Style&yaml.FlowStyle != 0 && (isFlow || len(top.Content[at+1].Content) > 0):
		return afterBracket(lines, top.Content[at+1], strings.Join(items, ", "))
	default:
		start, list := min(top.Content[at].Line, len(lines)), top.Content[at+1]
		if len(list.Content) == 0 {
			lines[start-1] = emptyList().ReplaceAllString(lines[start-1], ":")
		} else {
			dash = strings.Repeat(" ", list.Column-1) + "- "
		}
		if at+2 < len(top.Content) {
			end = min(top.Content[at+2].Line-1, end)
		}
		// Blank lines and comments belong to what follows. Deeper in, a # may be part of a text.
		for end > start && (strings.TrimSpace(lines[end-1]) + "#")[0] == '#' && strings.Index(lines[end-1], "#") <= len(dash) {
			end--
		}
		heading = ""
	}
	return strings.Join(slices.Insert(lines, end, heading, dash, strings.Join(items, newline+dash), newline), "")
}

// afterBracket puts text first in a list or a mapping that is written between brackets.
func afterBracket(lines []string, node *yaml.Node, text string) string {
	if len(node.Content) > 0 {
		text += ", "
	}
	at := min(node.Line, len(lines)) - 1 // YAML also counts line breaks that are no line feed
	line := []rune(lines[at])
	lines[at] = string(slices.Insert(line, min(node.Column, len(line)), []rune(text)...))
	return strings.Join(lines, "")
}
