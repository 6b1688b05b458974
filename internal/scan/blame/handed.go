package blame

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
)

// This file finds the addresses that own code gives to a package at run time, so that the capabilities can list them.

var (
	// serviceOption is a client's own name for its address, such as slackApiUrl.
	serviceOption = plaintext.Pattern(`(?i)api_?url$|^prefix$`)
	// namesAddress matches an expression that reads as an address, or is a text that goes on with a path.
	namesAddress = plaintext.Pattern("(?i)url|uri|href|link|host|endpoint|origin|://|^`\\$\\{[^}]*\\}/|\\+ *[\"'`]/")
)

func (p *Plugin) handedAtRunTime(senders map[*modules.Package]facts.Request) (handed []Request) {
	var unnamed []Request
	for _, at := range p.places(func(name string) bool { return facts.IsAddressOption(name) || serviceOption().MatchString(name) }) {
		lost, sends := p.lostRequest(at.Call, senders)
		if !sends || !at.Values.MayStartAtRunTime() {
			continue
		}
		if readsAsAddress(at) {
			handed = append(handed, Request{Request: lost.Redirected(at.Address, nil)})
		} else if !PackageAt(lost.Site).HasAssets { // such a package fetches those
			unnamed = append(unnamed, Request{Request: lost.Redirected(facts.Address{Call: at.Call}, nil)})
		}
	}
	if len(handed) == 0 && !p.knowsSomeHostOfPackages() {
		handed = unnamed
	}
	facts.Sort(handed, Request.Destination)
	return handed
}

// readsAsAddress passes over a first argument that could as well be a key, a path or a query.
func readsAsAddress(at place) bool {
	return at.option != "" || namesAddress().MatchString(at.Call.FirstArgument())
}

// knowsSomeHostOfPackages is false if requests go somewhere, and nothing says where.
// Any text that a sender is given may then be the address.
func (p *Plugin) knowsSomeHostOfPackages() bool {
	return slices.ContainsFunc(p.Requests, func(r Request) bool {
		return r.Endpoint != nil && (r.Sender.Module != nil || !IsOwn(r.Site) && isOnInternet(*r.Endpoint))
	})
}
