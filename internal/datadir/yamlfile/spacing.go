package yamlfile

import (
	"bytes"
	"fmt"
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

// CheckSpacing names the first line whose spacing looks right, but makes the file fail or mean something else.
// meaning sums up what a text says to its reader.
func CheckSpacing(path string, text []byte, meaning func([]byte) (string, error)) error {
	outline := func(lines [][]byte) (string, error) {
		summary, err := meaning(bytes.Join(lines, nil))
		if err != nil {
			return err.Error(), err
		}
		return strings.Map(plainSpace, summary), nil
	}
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
	asWritten, writtenErr := outline(lines)
	meant, meantErr := outline(mended)
	if asWritten == meant || writtenErr == nil && meantErr != nil {
		return nil
	}
	at := suspects[0]
	for _, suspect := range suspects[:min(len(suspects), maxSuspects)] {
		others := slices.Clone(mended)
		others[suspect] = lines[suspect]
		if alone, _ := outline(others); alone != meant {
			at = suspect
			break
		}
	}
	space := bytes.Runes(bytes.Join(oddSpacing().FindSubmatch(lines[at])[1:], nil))[0]
	return Field{file: path, Line: at + 1}.Errorf("this line has %s, where YAML needs plain spaces", nameSpace(space))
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
