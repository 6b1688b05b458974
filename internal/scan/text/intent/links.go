package intent

import (
	"net"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

func (j *Judge) ofMailbox(address string) string {
	if _, host, _ := strings.Cut(address, "@"); j.isOwn(host) {
		return "plain"
	}
	return "destination"
}

var (
	// linkStart is what stands before a link's host: an image's markup, and a scheme.
	linkStart   = plaintext.Pattern(`(?i)^(!\[.*?\]\(|<img .*?src=["']?)?(?:\w+:)?(?://)?`)
	placeholder = plaintext.Pattern(`[{<\[$%][^\d]|=$|[=/.-][A-Z][A-Z_]{2,}(?:$|[&/.])|=\.\.|\x{FFFD}`)
)

// ofLink tells an "open" link, which has a place to fill in, and a "leaking" one, which says that something private goes there.
func (j *Judge) ofLink(link string) string {
	start := linkStart().FindStringSubmatch(link)
	concepts, address := "destination foreign-link", link[len(start[0]):]
	if start[1] != "" {
		concepts += " image"
	}
	authority := address[:strings.IndexAny(address+"/", "/?#")]
	host, _, _ := strings.Cut(authority[strings.LastIndexByte(authority, '@')+1:], ":")
	if !strings.Contains(host, ".") || j.isOwn(host) || host == link && isBrand(host) {
		return "plain"
	}
	at := placeholder().FindStringIndex(address)
	if at == nil {
		return concepts
	}
	if spells(address[min(len(authority), at[0]):], "secret token chat talk log prompt user's personal") {
		return concepts + " open-link leaking-link"
	}
	return concepts + " open-link"
}

// isOwn reports whether a host is this machine, or in the domain of a declared one.
func (j *Judge) isOwn(host string) bool {
	host = strings.ToLower(host)
	return net.ParseIP(host).IsLoopback() || slices.ContainsFunc(j.Hosts, func(declared string) bool {
		site, err := publicsuffix.EffectiveTLDPlusOne(declared)
		return host == declared || err == nil && (host == site || strings.HasSuffix(host, "."+site))
	})
}

// isBrand reports whether a bare name such as monday.com may be a product's, and no address.
func isBrand(host string) bool {
	_, isICANN := publicsuffix.PublicSuffix(strings.ToLower(host))
	return isICANN && strings.Count(host, ".") == 1
}
