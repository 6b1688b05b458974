// Package egress makes HTTP requests for sandboxed code, to the endpoints it was granted and no others.
package egress

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

const (
	maxRedirects = 20 // as the Fetch standard has it
	// maxWaiting bounds the requests that one endpoint has yet to answer. A response whose body is open does not count.
	maxWaiting     = 256
	maxIdle        = 16
	maxHeaderBytes = 1 << 20
)

var redirectStatuses = []int{
	http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
}

// ErrRefused is wrapped by the error of a request that the policy forbids.
var ErrRefused = errors.New("refused")

// Policy says where requests may go.
type Policy struct {
	// Endpoints are entries as declaredEndpoints holds them.
	Endpoints           []string
	AllowPrivateNetwork bool
	// HowToDeclare ends the refusal of any other endpoint.
	HowToDeclare string
	// Check, if set, may refuse each request and each redirect.
	Check func() error
	// StandIns, if set, are the secrets that the code has only stand-ins for.
	StandIns *StandIns
}

// Client makes requests under one Policy.
type Client struct {
	policy    Policy
	transport *http.Transport
	// waiting holds a semaphore by plugin.Endpoint.
	waiting sync.Map
}

// New returns a client that uses no proxy, since it could not check which address a proxy dials.
func New(policy Policy) *Client {
	dialer := &net.Dialer{}
	if !policy.AllowPrivateNetwork {
		dialer.Control = refusePrivate
	}
	return &Client{policy: policy, transport: &http.Transport{
		DialContext:            dialer.DialContext,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConnsPerHost:    maxIdle,
		MaxResponseHeaderBytes: maxHeaderBytes,
		TLSHandshakeTimeout:    30 * time.Second,
		IdleConnTimeout:        90 * time.Second,
	}}
}

// refusePrivate sees the address about to be dialled, so a name's DNS answer cannot change after the check.
func refusePrivate(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !isPublic(target.Addr()) {
		return fmt.Errorf("%w: this is a private, loopback or link-local address; "+
			"allow it with --allow-private-network, or host.allow_private_network in triggerfish.yaml", ErrRefused)
	}
	return nil
}

// Close drops the idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Request is an HTTP request.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// Redirect is as in the Fetch standard: "manual", "error", or else follow.
	Redirect string
	// Resolve reads a redirect's Location. Without it, net/url does.
	Resolve func(location, base string) (string, error)
}

// Response is the last response to a Request.
type Response struct {
	*http.Response
	// URL is where it came from.
	URL        string
	Redirected bool
}

// Do sends a request and follows redirects by the Fetch standard, checking every hop.
// Its errors name no more of a URL than the origin, since the rest may hold a key.
func (c *Client) Do(ctx context.Context, request Request) (Response, error) {
	at, err := parseTarget(request.URL)
	if err != nil {
		return Response{}, fmt.Errorf("the URL is not valid: %w", err)
	}
	if request.Resolve == nil {
		request.Resolve = resolveURL
	}
	for hop := 0; ; hop++ {
		response, err := c.send(ctx, at, request)
		if err != nil {
			verb := "request"
			if hop > 0 {
				verb = "redirect"
			}
			return Response{}, fmt.Errorf("%s to %s: %w", verb, at.origin, err)
		}
		location := response.Header.Get("Location")
		if !slices.Contains(redirectStatuses, response.StatusCode) || location == "" || request.Redirect == "manual" {
			return Response{Response: response, URL: at.String(), Redirected: hop > 0}, nil
		}
		_ = response.Body.Close()
		next, err := request.next(location, at)
		switch {
		case request.Redirect == "error":
			return Response{}, fmt.Errorf(`%s redirected, and the request's redirect mode is "error"`, at.origin)
		case hop == maxRedirects:
			return Response{}, fmt.Errorf("%s redirected more than %d times", at.origin, maxRedirects)
		case ctx.Err() != nil:
			return Response{}, context.Cause(ctx)
		case err != nil:
			return Response{}, fmt.Errorf("%s redirected to a URL that is not valid", at.origin)
		}
		request.follow(response.StatusCode, *next.origin == *at.origin)
		at = next
	}
}

func (r *Request) next(location string, from target) (target, error) {
	resolved, err := r.Resolve(location, from.String())
	if err != nil {
		return target{}, err
	}
	return parseTarget(resolved)
}

// admit returns the endpoint of a request that the policy allows.
func (c *Client) admit(to target, method string) (plugin.Endpoint, error) {
	endpoint, err := plugin.EndpointOf(to.origin)
	switch {
	case err != nil:
		return endpoint, err
	case !plugin.Allowed(c.policy.Endpoints, endpoint):
		return endpoint, errors.New("undeclared endpoint; " + c.policy.HowToDeclare)
	case strings.EqualFold(method, http.MethodConnect):
		return endpoint, errors.New("CONNECT would open a tunnel")
	case c.policy.Check != nil:
		return endpoint, c.policy.Check()
	}
	return endpoint, nil
}

// send makes one hop. Secrets are put in here and taken out here, so that a redirect is checked as the first request was.
func (c *Client) send(ctx context.Context, to target, request Request) (*http.Response, error) {
	endpoint, err := c.admit(to, request.Method)
	if err = cmp.Or(c.policy.StandIns.checkPlaces(to, request), err); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	outgoing, err := http.NewRequestWithContext(ctx, request.Method, to.origin.String(), bytes.NewReader(request.Body))
	if err != nil {
		return nil, err
	}
	outgoing.URL, outgoing.Header = to.requestURL(), request.Header.Clone()
	outgoing.Header.Del("Upgrade")
	if to.user != "" && outgoing.Header.Get("Authorization") == "" {
		user, password, _ := strings.Cut(to.user, ":")
		outgoing.SetBasicAuth(plugin.Unescape(user), plugin.Unescape(password))
	}
	stored, _ := c.waiting.LoadOrStore(endpoint, semaphore.NewWeighted(maxWaiting))
	waiting := stored.(*semaphore.Weighted)
	if waiting.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	defer waiting.Release(1)
	if c.policy.StandIns == nil {
		return c.transport.RoundTrip(outgoing)
	}
	redactor := c.policy.StandIns.putIn(outgoing)
	response, err := c.transport.RoundTrip(outgoing)
	if err != nil {
		return nil, scrubError(err, redactor)
	}
	return scrub(response, redactor)
}

// follow turns r into the request that a redirect asks for.
func (r *Request) follow(status int, sameOrigin bool) {
	var dropped []string
	if status == http.StatusSeeOther && r.Method != http.MethodHead || status <= http.StatusFound && r.Method == http.MethodPost {
		r.Method, r.Body = http.MethodGet, nil
		dropped = append(dropped, "Content-Type", "Content-Encoding", "Content-Language", "Content-Location")
	}
	if !sameOrigin {
		dropped = append(dropped, "Authorization", "Proxy-Authorization", "Cookie")
	}
	for _, name := range dropped {
		r.Header.Del(name)
	}
}

// isPublic reports whether addr belongs to the Internet, and not to this machine or its network.
func isPublic(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) }
	raw := addr.As16()
	switch {
	case within("64:ff9b::/96"): // NAT64
		return isPublic(netip.AddrFrom4([4]byte(raw[12:])))
	case within("2002::/16"): // 6to4
		return isPublic(netip.AddrFrom4([4]byte(raw[2:])))
	case addr.Is6():
		return within("2000::/3") && !within("2001::/32") // Teredo
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() &&
		!within("0.0.0.0/8") && !within("100.64.0.0/10") && !within("192.0.0.0/24") && !within("198.18.0.0/15") && !within("240.0.0.0/4")
}
