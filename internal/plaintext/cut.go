package plaintext

import "strings"

// Cut returns text if it has at most limit bytes, and else so many of them and an ellipsis.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
