package modules

import (
	"encoding/hex"
	"strings"
)

var urlCharacters = strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/")

// urlPath returns the path of a relative URL, still escaped. Unlike in a file's path, ".." also undoes an empty element.
func urlPath(specifier string) string {
	specifier = urlCharacters.Replace(strings.TrimRightFunc(specifier, func(r rune) bool { return r <= ' ' }))
	if end := strings.IndexAny(specifier, "?#"); end >= 0 {
		specifier = specifier[:end]
	}
	up, elements, isDir := "./", []string(nil), false
	for element := range strings.SplitSeq(specifier, "/") {
		plain := unescape(element)
		switch isDir = plain == "." || plain == ".."; {
		case !isDir:
			elements = append(elements, element)
		case plain == ".":
		case len(elements) > 0:
			elements = elements[:len(elements)-1]
		default:
			up += "../"
		}
	}
	if isDir {
		elements = append(elements, "")
	}
	return up + strings.Join(elements, "/")
}

// unescape keeps a "%" that starts no escape, where net/url would refuse the whole text.
func unescape(text string) string {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, "%")
		if plain.WriteString(before); !found {
			return plain.String()
		}
		if decoded, _ := hex.DecodeString(after[:min(2, len(after))]); len(decoded) == 1 {
			plain.Write(decoded)
			text = after[2:]
		} else {
			plain.WriteByte('%')
			text = after
		}
	}
}
