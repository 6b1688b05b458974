package facts

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/sensitive"
	"github.com/triggerfish/triggerfish/internal/scan/syntax"
)

// This file finds the steps that take from a credential only what is no secret: a name, a mask, a host.

// harmless is where the trace of a credential stops.
type harmless struct {
	h     *heap.Heap
	cells map[heap.Cell]bool
	edges map[[2]heap.Cell]bool
}

func (x *harmless) stops(from, to heap.Cell, labels heap.Kinds) bool {
	// A function that is not known, or that was blurred, only may give back or throw what it is given.
	return x.cells[to] || x.edges[[2]heap.Cell{from, to}] || labels&heap.Reveals != 0 && x.h.Holds(to, heap.Unknowns|heap.Blurs)
}

// harmlessMember matches the names of what a config, a URL or a request has besides its credentials.
var harmlessMember = plaintext.Pattern(`(?i)^((.*[_-])?(name|region|host|hostname|server|port|email|login|username|context|namespace|cluster|profile|id|type|` +
	`version|registry|scopes?|expiry|model|provider|enabled|size|status|method|origin|pathname|protocol|ok|code|command|credsStore|credHelpers)|` +
	`expires.*|.*[a-z](?-i:Name|Id|Type|Context|Version|Region|Host|At))$`)

// variableName matches what the code picks for itself from a file of variables.
var variableName = plaintext.Pattern(`^[A-Z][A-Z\d_]+$`)

func (p *Plugin) findHarmless() *harmless {
	h := p.flow.Heap
	x := &harmless{h, map[heap.Cell]bool{}, map[[2]heap.Cell]bool{}}
	isHarmless := memoize(func(name heap.Name) bool {
		return harmlessMember().MatchString(h.Spelling(name)) || variableName().MatchString(h.Spelling(name)) && !isCredentialName(h.Spelling(name))
	})
	for _, read := range h.Reads {
		if read.Keys == 0 && h.Holds(read.Base, heap.Data|heap.Mixers) && !h.Holds(read.Base, heap.Records) && isHarmless(read.Name) {
			x.cells[read.Out] = true
		}
	}
	for _, listing := range h.Listings {
		x.cells[listing.Keys], x.edges[[2]heap.Cell{listing.Objects, listing.Elements}] = true, true
	}
	// What is read by name from a table that was filled in a loop is what the code picks for itself.
	for _, o := range h.AllObjects() {
		if unnamed := o.Unnamed(); unnamed != 0 {
			x.cells[unnamed] = o.Value == p.environment() // as when a file of variables is loaded
			for name, named := range h.Named(o) {
				x.edges[[2]heap.Cell{unnamed, named}] = !isCredentialName(name)
			}
		}
	}
	for _, use := range h.Uses {
		if use.Kind == heap.Passed && use.Name == builtins.Selected && !use.Call.IsIndirect() && p.selectsNoSecret(use) {
			x.cells[use.Call.Result] = true
		}
	}
	return x
}

// isCredentialName reports whether a name is one under which a provider's tools keep a secret.
func isCredentialName(name string) bool { return sensitive.ProviderOf(strings.ToUpper(name)) != nil }

// sampleSecret stands for the secret in a line of a file of credentials.
const sampleSecret = "Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7"

// secretLines are such lines, in each of the usual formats.
var secretLines = sync.OnceValue(func() []string {
	lines := []string{
		"%", "aws_secret_access_key = %", "//registry.example/:_authToken=%", "    token: %", "    oauth_token: %", "    client-key-data: %", "  api_key: %", "  apiKey: %",
		"machine a.example login ann password %", "password = %", "https://ann:%@a.example", `  "auth": "%",`, `  "accessToken": "%",`, `  "refresh_token": "%",`,
		"-----BEGIN OPENSSH PRIVATE KEY-----\n%\n-----END OPENSSH PRIVATE KEY-----", "export API_TOKEN=%",
	}
	for _, provider := range sensitive.Providers {
		for variable := range strings.FieldsSeq(provider.Variables) {
			lines = append(lines, variable+"=%")
		}
		for prefix := range strings.FieldsSeq(provider.Tokens) {
			lines = append(lines, prefix+"%")
		}
	}
	for i, line := range lines {
		lines[i] = strings.Replace(line, "%", sampleSecret, 1)
	}
	return append(lines, "AKIA"+strings.ToUpper(sampleSecret[:16]))
})

func hasSecret(text string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(sampleSecret[:15]))
}

// selectsNoSecret reports whether a method of texts leaves the secrets out, if it is given a key or a file of them.
func (p *Plugin) selectsNoSecret(use heap.Use) bool {
	module, call := use.Call.Module, use.Call.Node
	index := p.usage(module)
	receiver, method := index.Method(call)
	switch method {
	case "split":
		if index.SplitsSetting(call) {
			used, known := index.ElementsUsed(call)
			return known && !slices.ContainsFunc(used, func(i int) bool { return i != 0 })
		}
		return !slices.ContainsFunc(secretLines(), func(line string) bool { return p.sieve(module, line).Passes(call, 0) })
	case "exec":
		return p.matchesNoSecret(use.Call.Site, receiver)
	case "match", "matchAll":
		return p.matchesNoSecret(use.Call.Site, index.Argument(call, 0))
	case "replace", "replaceAll":
		return p.redacts(use.Call.Site)
	}
	return index.IsShortEnd(call) || index.IsNameOfSetting(call)
}

// patternAt returns the one regular expression that an operand is, or nil.
func (p *Plugin) patternAt(call Site, operand syntax.ID) *regexp.Regexp {
	if operand == 0 {
		return nil
	}
	if patterns := p.constants(Site{Module: call.Module, Node: operand}).Patterns; len(patterns) == 1 {
		return patterns[0]
	}
	return nil
}

func (p *Plugin) matchesNoSecret(call Site, operand syntax.ID) bool {
	pattern := p.patternAt(call, operand)
	if pattern == nil {
		return false
	}
	used, known := p.usage(call.Module).ElementsUsed(call.Node)
	return !slices.ContainsFunc(secretLines(), func(line string) bool {
		// A pattern that takes a text apart in small pieces still gives all of it.
		var taken strings.Builder
		for _, groups := range pattern.FindAllStringSubmatch(line, -1) {
			for i, group := range groups {
				if known && slices.Contains(used, i) || !known && (i > 0 || len(groups) == 1) {
					taken.WriteString(group)
				}
			}
		}
		return hasSecret(taken.String())
	})
}

var groupReference = plaintext.Pattern(`\$(\d)`)

// redacts reports whether a replacement puts a constant in the place of a secret.
func (p *Plugin) redacts(call Site) bool {
	index := p.usage(call.Module)
	pattern, with := p.patternAt(call, index.Argument(call.Node, 0)), index.Resolve(index.Argument(call.Node, 1))
	if pattern == nil || index.Kind(with) != syntax.String || strings.Contains(index.Name(with), "$&") {
		return false
	}
	replacement := groupReference().ReplaceAllString(index.Name(with), "$${$1}")
	return slices.ContainsFunc(secretLines(), func(line string) bool {
		left := pattern.ReplaceAllString(line, replacement)
		return len(left) < 2*len(line) && strings.Count(left, "Z")+strings.Count(left, "7") < 6 && strings.Count(line, "Z") > 6
	})
}
