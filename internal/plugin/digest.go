package plugin

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"
)

// Checksum is the lower-case hex SHA-256 of content.
func Checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// HasChecksum reports whether content has a checksum, which may be written in either case.
func HasChecksum(content []byte, checksum string) bool {
	return strings.EqualFold(Checksum(content), checksum)
}

// ChecksumHint is LineEndingHint for content that should have a checksum.
func ChecksumHint(content []byte, checksum string) string {
	return LineEndingHint(content, func(other []byte) bool { return HasChecksum(other, checksum) })
}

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
	return "; only its line endings were changed, from " + change +
		", as git does: put `* -text` in the repository's .gitattributes, and restore the file"
}
