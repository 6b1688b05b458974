package egress

import (
	"encoding/hex"
	"errors"
	"net/url"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

var (
	urlParts = plaintext.Pattern(`(?s)^([^:/?#]+:)(?://(?:([^/?#]*)@)?([^/?#]*))?([^?#]*)(\?[^#]*)?`)
	escape   = plaintext.Pattern(`%[0-9A-Fa-f]{2}`)
)

// target is a URL whose path and query are sent as they are written. net/url would
// refuse /50%off, and decode /a%2Fb|c to encode it again, as another resource.
type target struct {
	// origin has a scheme and a host, and nothing else.
	origin *url.URL
	// user and query keep their spelling, and query its "?".
	user, path, query string
}

func parseTarget(text string) (target, error) {
	parts := urlParts().FindStringSubmatch(text)
	if parts == nil {
		return target{}, errors.New("it has no scheme")
	}
	origin, err := url.Parse(parts[1] + "//" + parts[3])
	if err != nil {
		return target{}, errors.Unwrap(err)
	}
	if strings.ContainsFunc(parts[4]+parts[5], func(r rune) bool { return r <= ' ' || r == 0x7f }) {
		return target{}, errors.New("it has a space or a control character")
	}
	return target{origin: origin, user: parts[2], path: parts[4], query: parts[5]}, nil
}

func (t target) String() string {
	if t.user == "" {
		return t.origin.String() + t.path + t.query
	}
	return strings.Replace(t.origin.String(), "//", "//"+t.user+"@", 1) + t.path + t.query
}

// requestURL is a URL that net/http sends unchanged.
func (t target) requestURL() *url.URL {
	sent := *t.origin
	sent.RawQuery, sent.ForceQuery = strings.CutPrefix(t.query, "?")
	if sent.Path, sent.RawPath = unescape(t.path), t.path; sent.EscapedPath() == t.path {
		return &sent
	}
	// After "//", net/http takes Opaque to start with a host, and sends the absolute form.
	if sent.Opaque = t.path; strings.HasPrefix(t.path, "//") {
		sent.Opaque = "//" + sent.Host + t.path
	}
	return &sent
}

func (t target) credentials() (user, password string) {
	user, password, _ = strings.Cut(t.user, ":")
	return unescape(user), unescape(password)
}

// unescape keeps a "%" that starts no escape, as the URL standard does.
func unescape(text string) string {
	return escape().ReplaceAllStringFunc(text, func(escaped string) string {
		decoded, _ := hex.DecodeString(escaped[1:])
		return string(decoded)
	})
}

// resolveURL is Request.Resolve for a request that no Deno made.
func resolveURL(location, base string) (string, error) {
	resolved, err := url.Parse(base)
	if err == nil {
		resolved, err = resolved.Parse(location)
	}
	if err != nil {
		return "", err
	}
	return resolved.String(), nil
}
