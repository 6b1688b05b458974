package syntax

import "strings"

// This file holds what the grammars read differently from Deno without reporting an error.

// hasAnonymousDefault spots `export default function(){}` and its kin. The grammars take it
// for an expression, which then swallows the next statement or turns a regex into a division.
func hasAnonymousDefault(code string) bool {
	for {
		var found bool
		_, code, found = strings.Cut(code, "export default ")
		if !found {
			return false
		}
		for _, start := range []string{"function(", "function*(", "class{", "class extends"} {
			if strings.HasPrefix(strings.TrimPrefix(code, "async "), start) {
				return true
			}
		}
	}
}

// keywordAsName returns a `yield` or `await` that is really a variable, or 0.
// The grammars would take the call in `yield/eval(x)/g` for part of a regex.
func (t *Tree) keywordAsName() ID {
	type function struct {
		from, to ID
		flags    Flags
	}
	open := []function{{0, ID(len(t.Nodes)), Async}}
	for i, node := range t.Nodes {
		n := ID(i)
		for n >= open[len(open)-1].to {
			open = open[:len(open)-1]
		}
		switch node.Kind {
		case FunctionDeclaration, Function, Arrow, Method:
			from := n
			if t.Kind(n+1) == ComputedKey {
				from = t.Nodes[n+1].After
			}
			open = append(open, function{from, node.After, node.Flags})
		case Yield, Await:
			innermost := len(open) - 1
			for n < open[innermost].from {
				innermost--
			}
			if flags := open[innermost].flags; node.Kind == Yield && flags&Star == 0 || node.Kind == Await && flags&Async == 0 {
				return n
			}
		}
	}
	return 0
}
