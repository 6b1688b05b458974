package yamlfile

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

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

// CheckSpacing refuses a key that starts or ends with an odd space. It looks like another key, or like one at another depth.
func CheckSpacing(fields ...Field) error {
	for _, f := range fields {
		if space := nameOddSpace(f.Name); space != "" && strings.TrimSpace(f.Name) != f.Name {
			return spacingError(f.file, f.Line, space)
		}
	}
	return nil
}
