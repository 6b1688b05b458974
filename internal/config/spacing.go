package config

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// maxSuspects bounds how often a file is read again to find the line at fault.
const maxSuspects = 20

// oddSpacing matches a tab in the indentation, and a space that YAML reads as a letter where it would matter.
var oddSpacing = plaintext.Pattern(`^ *(\t)[\t ]*[^\s#]|(?:^|[:-])[\t ]*([^\PZ ])|([^\PZ ])[\t ]*(?::|#|\r?\n?$)`)

func isOddSpace(r rune) bool { return r != ' ' && unicode.Is(unicode.Z, r) }

func nameSpace(r rune) string {
	switch r {
	case '\t':
		return "a tab in its indentation"
	case '\u00a0':
		return "a no-break space (U+00A0)"
	}
	return fmt.Sprintf("the unusual space %U", r)
}

// checkSpacing names the first line whose spacing looks right, but makes the file fail or gives it other keys.
func checkSpacing(path string, text []byte) error {
	lines := bytes.SplitAfter(text, []byte("\n"))
	var suspects []int
	mended := slices.Clone(lines)
	for i, line := range lines {
		if oddSpacing().Match(line) {
			suspects, mended[i] = append(suspects, i), withPlainSpaces(line)
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	asWritten, writtenErr := outline(path, lines)
	meant, meantErr := outline(path, mended)
	if asWritten == meant || writtenErr == nil && meantErr != nil {
		return nil
	}
	at := suspects[0]
	for _, suspect := range suspects[:min(len(suspects), maxSuspects)] {
		others := slices.Clone(mended)
		others[suspect] = lines[suspect]
		if alone, _ := outline(path, others); alone != meant {
			at = suspect
			break
		}
	}
	space := bytes.Runes(bytes.Join(oddSpacing().FindSubmatch(lines[at])[1:], nil))[0]
	return field{file: path, line: at + 1}.errorf("this line has %s, where YAML needs plain spaces", nameSpace(space))
}

func plainSpace(r rune) rune {
	if isOddSpace(r) {
		return ' '
	}
	return r
}

func withPlainSpaces(line []byte) []byte {
	plain := strings.Map(plainSpace, string(line))
	rest := strings.TrimLeft(plain, " \t")
	return []byte(strings.ReplaceAll(plain[:len(plain)-len(rest)], "\t", "  ") + rest)
}

// outline is a file's error, or else its plugins, with their grants and the names of their settings.
func outline(path string, lines [][]byte) (string, error) {
	file, err := read(path, bytes.Join(lines, nil))
	if err != nil {
		return err.Error(), err
	}
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(file.entries)) {
		e := file.entries[name]
		fmt.Fprintln(&out, name, e.grant)
		settings := e.settings
		if e.host != nil {
			limits, _ := e.host.fields() // Settings reports what is wrong there
			settings = slices.Concat(settings, limits)
		}
		for _, setting := range settings {
			fmt.Fprintln(&out, strings.Map(plainSpace, setting.key), setting.node.Kind)
		}
	}
	return out.String(), nil
}
