package plugin

import (
	"encoding/hex"
	"slices"
	"strings"
)

// This file splits URLs as the URL standard does, and leaves each part as it is written. A library would refuse a URL
// of which a scan knows only some parts, and would spell a path anew that the loader must send unchanged.

var ignoredInURLs = strings.NewReplacer("\t", "", "\n", "", "\r", "")

func cleanURL(text string) string {
	return strings.TrimFunc(ignoredInURLs.Replace(text), func(r rune) bool { return r <= ' ' })
}

// CutScheme returns a URL's scheme in lower case, and what follows its colon. The scheme is empty when there is none.
func CutScheme(text string) (scheme, rest string) {
	if !strings.Contains(text, ":") {
		return "", text
	}
	scheme, rest, _ = strings.Cut(cleanURL(text), ":")
	scheme = strings.ToLower(scheme)
	if scheme == "" || scheme[0] < 'a' || strings.Trim(scheme, lowerCase+digits+"+.-") != "" {
		return "", text
	}
	return scheme, rest
}

// URL is the parts of a URL. Only an http, https, ws or wss URL has a User or a Host. Query starts with its "?".
type URL struct{ Scheme, User, Host, Path, Query string }

// SplitURL splits an absolute or a relative URL, and drops its fragment.
func SplitURL(text string) (u URL) {
	u.Scheme, text = CutScheme(text)
	if u.Scheme == "" {
		text = cleanURL(text)
	}
	text, _, _ = strings.Cut(text, "#")
	u.Path, u.Query = cutBefore(text, "?")
	if slices.Contains([]string{"http", "https", "ws", "wss"}, u.Scheme) {
		u.Host, u.Path = cutBefore(strings.TrimLeft(u.Path, `/\`), `/\`)
		if at := strings.LastIndexByte(u.Host, '@'); at >= 0 {
			u.User, u.Host = u.Host[:at], u.Host[at+1:]
		}
	}
	return u
}

func cutBefore(text, characters string) (before, rest string) {
	if at := strings.IndexAny(text, characters); at >= 0 {
		return text[:at], text[at:]
	}
	return text, ""
}

// Unescape decodes a part of a URL. It keeps a "%" that starts no escape, where net/url would refuse the whole text.
func Unescape(text string) string {
	parts := strings.Split(text, "%")
	for i, part := range parts[1:] {
		parts[i+1] = "%" + part
		if decoded, _ := hex.DecodeString(part[:min(2, len(part))]); len(decoded) == 1 {
			parts[i+1] = string(decoded) + part[2:]
		}
	}
	return strings.Join(parts, "")
}
