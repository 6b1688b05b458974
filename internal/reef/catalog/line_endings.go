package catalog

import "bytes"

// LineEndingHint ends the message about a file that fails a check, if it would pass with other line endings. Otherwise it is empty.
func LineEndingHint(content []byte, passes func([]byte) bool) string {
	lf := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	var change string
	switch {
	case passes(lf):
		change = "LF to CRLF"
	case passes(bytes.ReplaceAll(lf, []byte("\n"), []byte("\r\n"))):
		change = "CRLF to LF"
	default:
		return ""
	}
	return "; only its line endings were changed, from " + change + ", as git does: put `* -text` in the repository's .gitattributes, and restore the file"
}
