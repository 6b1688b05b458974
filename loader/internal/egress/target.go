package egress

import (
	"errors"
	"net/url"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

// target is a URL whose path and query are sent as they are written. net/url would
// refuse /50%off, and decode /a%2Fb|c to encode it again, as another resource.
type target struct {
	// origin has a scheme and a host, and nothing else.
	origin *url.URL
	// user and query keep their spelling, and query its "?".
	user, path, query string
	// given still has the fragment. Without it, a secret with a "#" in it could not be recognised.
	given string
}

func parseTarget(text string) (target, error) {
	parts := plugin.SplitURL(text)
	if parts.Scheme == "" {
		return target{}, errors.New("it has no scheme")
	}
	origin, err := url.Parse(parts.Scheme + "://" + parts.Host)
	if err != nil {
		return target{}, errors.Unwrap(err)
	}
	// Deno has resolved these, so a URL that still has one was not made by fetch.
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r == 0x7f }) || strings.HasPrefix(parts.Path, `\`) {
		return target{}, errors.New("it has a space, a backslash or a control character")
	}
	return target{origin: origin, user: parts.User, path: parts.Path, query: parts.Query, given: text}, nil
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
	sent.Path, sent.RawPath = plugin.Unescape(t.path), t.path
	if sent.EscapedPath() == t.path {
		return &sent
	}
	// After "//", net/http takes Opaque to start with a host, and sends the absolute form.
	sent.Opaque = t.path
	if strings.HasPrefix(t.path, "//") {
		sent.Opaque = "//" + sent.Host + t.path
	}
	return &sent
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
