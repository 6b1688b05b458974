package plugin

import (
	"slices"
	"strings"
)

// Covers reports whether e allows every request that other stands for: its host and port, and no step down from TLS.
// A template covers only itself until it is filled.
func (e Endpoint) Covers(other Endpoint) bool {
	domain, isWildcard := strings.CutPrefix(e.Host, "*")
	isBelow := isWildcard && len(other.Host) > len(domain) && strings.HasSuffix(other.Host, domain)
	return (e.Host == other.Host || isBelow) && e.takesPortAndScheme(other)
}

func (e Endpoint) takesPortAndScheme(other Endpoint) bool {
	return (e.Port == anyPort || e.Port == other.Port) && (other.TLS || !e.TLS)
}

// Overlaps reports whether e allows some request that other stands for, given the right settings.
func (e Endpoint) Overlaps(other Endpoint) bool {
	if e.IsFromSetting() || other.IsFromSetting() {
		return true
	}
	ours, theirs := strings.Split(e.Host, "."), strings.Split(other.Host, ".")
	for i := 1; i <= min(len(ours), len(theirs)); i++ {
		a, b := ours[len(ours)-i], theirs[len(theirs)-i]
		if a == "*" || b == "*" {
			return e.takesPortAndScheme(other)
		} else if a != b && !strings.Contains(a+b, "{") {
			return false
		}
	}
	return len(ours) == len(theirs) && e.takesPortAndScheme(other)
}

// Expects reports whether declaring e accounts for a request, of whose host a scan may know only a part. The sandbox
// checks the rest. A template accounts for no host that the code spells out, or it would hide where a secret is sent.
func (e Endpoint) Expects(request Endpoint) bool {
	if e.IsFromSetting() || request.IsFromSetting() {
		return e.Host == request.Host
	}
	return e.Covers(request) || strings.ContainsAny(request.Host, "*{") && e.Overlaps(request)
}

// Endpoints is an allow-list.
type Endpoints []Endpoint

// ParseEndpoints reads declaredEndpoints. Invalid entries permit nothing.
func ParseEndpoints(entries []string) (list Endpoints) {
	for _, entry := range entries {
		if endpoint, err := ParseEndpoint(entry); err == nil {
			list = append(list, endpoint)
		}
	}
	return list
}

// Cover reports whether one of the endpoints Covers another.
func (list Endpoints) Cover(other Endpoint) bool {
	return slices.ContainsFunc(list, func(e Endpoint) bool { return e.Covers(other) })
}

// Expect reports whether one of the endpoints Expects a request.
func (list Endpoints) Expect(request Endpoint) bool {
	return slices.ContainsFunc(list, func(e Endpoint) bool { return e.Expects(request) })
}

// URLs returns the entries to show for the list, each once. They have no paths, since the sandbox holds a plugin to none.
func (list Endpoints) URLs() (urls []string) {
	seen := map[Endpoint]bool{}
	for _, endpoint := range list {
		if !seen[endpoint] {
			seen[endpoint], urls = true, append(urls, endpoint.URL())
		}
	}
	return urls
}
