package facts

import (
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// This file tells the settings and variables that code means to read from the members that any helper reads of any value.

// isGuess picks a read from what only may be the settings, and the name that a key has where it only may be missing.
func isGuess(read heap.Use) bool {
	return read.Assumed != nil || read.Name == "undefined" || read.Name == "null"
}

// isCalled picks a method, which no setting is. A node's first child follows it in the tree.
func isCalled(member Site) bool {
	tree := member.Module.Tree
	return member.Node > 0 && tree.Kind(member.Node-1) == syntax.Call
}

var (
	probeName     = plaintext.Pattern(`^(length|size|then|next|done|toJSON|prototype|constructor|__\w+|\d+)$`)
	namesSettings = plaintext.Pattern(`(?i)config|settings|env`)
)

// isProbe picks a member by which code finds out what kind of value it has, unless it is read from the settings by that name.
func isProbe(read heap.Use) bool {
	return isCalled(read.Site) || probeName().MatchString(read.Name) && !namesSettings().MatchString(read.Module.Tree.Text(read.Node))
}

// OptionalSettings returns the settings that the code in a scope is ready to do without: somewhere it tests one, or has a fallback for it.
func (p *Plugin) OptionalSettings(scope Scope) map[string]bool {
	optional, tested := map[string]bool{}, map[*modules.Module]func(syntax.ID) bool{}
	for _, access := range p.Accesses {
		if access.Kind != ConfigAccess || optional[access.Name] || !scope(access.Site) {
			continue
		}
		if tested[access.Module] == nil {
			tested[access.Module] = p.usage(access.Module).Tested()
		}
		optional[access.Name] = tested[access.Module](access.Node)
	}
	return optional
}
