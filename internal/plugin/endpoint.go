package plugin

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// Endpoint is where a request goes: an entry of declaredEndpoints, or the origin of a URL.
type Endpoint struct {
	Host string // lower-case ASCII
	Port int
	TLS  bool
}

// ParseEndpoint reads an entry of declaredEndpoints: a URL, or a bare host, which means https.
func ParseEndpoint(entry string) (Endpoint, error) {
	text := entry
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	parsed, err := url.Parse(text)
	if err != nil {
		return Endpoint{}, fmt.Errorf("%q is neither a URL nor a host name", entry)
	}
	endpoint, err := EndpointOf(parsed)
	if err != nil {
		return Endpoint{}, fmt.Errorf("%q is not an endpoint: %w", entry, err)
	}
	return endpoint, nil
}

// EndpointOf returns the origin of an http, https, ws or wss URL.
func EndpointOf(target *url.URL) (Endpoint, error) {
	endpoint := Endpoint{Port: 80}
	switch strings.ToLower(target.Scheme) {
	case "https", "wss":
		endpoint = Endpoint{Port: 443, TLS: true}
	case "http", "ws":
	default:
		return Endpoint{}, fmt.Errorf("the scheme %q is not http, https, ws or wss", target.Scheme)
	}
	if text := target.Port(); text != "" {
		port, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return Endpoint{}, fmt.Errorf("the port %s is out of range", text)
		}
		endpoint.Port = int(port)
	}
	var err error
	endpoint.Host, err = canonicalHost(target.Hostname())
	return endpoint, err
}

func canonicalHost(host string) (string, error) {
	if ip := net.ParseIP(host); ip != nil {
		return ip.String(), nil
	}
	if strings.Contains(host, "*") {
		return "", fmt.Errorf("wildcards are not supported, so name each host")
	}
	ascii, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false)).ToASCII(host)
	if err != nil || ascii == "" || strings.Trim(ascii, lowerCase+digits+"._-") != "" {
		return "", fmt.Errorf("%q is not a host name", host)
	}
	return ascii, nil
}

// AnySubdomain starts the host of a request of which a scan knows only the domain. It cannot be declared.
const AnySubdomain = "*."

// Allows reports whether declaring e permits a request to target: the same
// host and port, and no step down from TLS. A target with AnySubdomain may be any declared host below it.
func (e Endpoint) Allows(target Endpoint) bool {
	domain, isOpen := strings.CutPrefix(target.Host, AnySubdomain)
	return (e.Host == target.Host || isOpen && strings.HasSuffix(e.Host, "."+domain)) && e.Port == target.Port && (target.TLS || !e.TLS)
}

// String is the shortest entry of declaredEndpoints that means e.
func (e Endpoint) String() string {
	scheme, defaultPort := "http://", ":80"
	if e.TLS {
		scheme, defaultPort = "", ":443"
	}
	return scheme + strings.TrimSuffix(net.JoinHostPort(e.Host, strconv.Itoa(e.Port)), defaultPort)
}

// URL is the entry of declaredEndpoints to suggest for e: the agent loses one that has a port and no scheme.
func (e Endpoint) URL() string {
	if e.TLS {
		return "https://" + e.String()
	}
	return e.String()
}

// IsLoopback reports whether a host is the machine itself.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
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

// Allow reports whether one of the endpoints permits a request to target.
func (list Endpoints) Allow(target Endpoint) bool {
	return slices.ContainsFunc(list, func(declared Endpoint) bool { return declared.Allows(target) })
}

// Allowed reports whether one of the entries permits a request to target.
func Allowed(entries []string, target Endpoint) bool { return ParseEndpoints(entries).Allow(target) }

// EndpointSet returns declaredEndpoints as a sorted set, with one spelling for each.
func EndpointSet(declared []string) []string {
	set := slices.Clone(declared)
	for i, entry := range set {
		if endpoint, err := ParseEndpoint(entry); err == nil {
			set[i] = endpoint.String()
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}
