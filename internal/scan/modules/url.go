package modules

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

// urlPath returns the path of a relative URL, still escaped. Unlike in a file's path, ".." also undoes an empty element.
func urlPath(specifier string) string {
	specifier = strings.ReplaceAll(plugin.SplitURL(specifier).Path, `\`, "/")
	up, elements, isDir := "./", []string(nil), false
	for element := range strings.SplitSeq(specifier, "/") {
		plain := plugin.Unescape(element)
		isDir = plain == "." || plain == ".."
		switch {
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
