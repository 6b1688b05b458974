package facts

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/text/sensitive"
)

// This file tries samples of secrets on the calls that take a part of a text, to see whether they come through.

// sampleSecret stands for the secret in a line of a file of credentials.
const sampleSecret = "Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7"

// secretLines are such lines, in each of the usual formats.
var secretLines = sync.OnceValue(func() []string {
	lines := []string{
		"%", "aws_secret_access_key = %", "//registry.example/:_authToken=%", "    token: %", "    oauth_token: %", "    client-key-data: %",
		"  api_key: %", "  apiKey: %", "machine a.example login ann password %", "password = %", "https://ann:%@a.example",
		`  "auth": "%",`, `  "accessToken": "%",`, `  "refresh_token": "%",`, "export API_TOKEN=%",
		"-----BEGIN OPENSSH PRIVATE KEY-----\n%\n-----END OPENSSH PRIVATE KEY-----",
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
	// What a text is split at, or has replaced, is taken out of it.
	if (method == "split" || strings.HasPrefix(method, "replace")) && len(use.Call.Args) > 0 && p.plainSecrets().To(use.Call.Args[0]) != nil {
		return method == "split" || index.Kind(index.Resolve(index.Argument(call, 1))) == syntax.String
	}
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

// secretKeys are what the property that holds a key is usually called.
var secretKeys = []string{"key", "apiKey", "api_key", "token", "accessToken", "secret", "password", "authorization", "Authorization"}

// hidesSecrets reports whether JSON.stringify is given a replacer that leaves such a property out.
func (p *Plugin) hidesSecrets(call Site) bool {
	replacer := p.usage(call.Module).Argument(call.Node, 1)
	return replacer != 0 && slices.ContainsFunc(secretKeys, func(key string) bool { return p.sieve(call.Module, key).IsLeftOutBy(replacer) })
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
