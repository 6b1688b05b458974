// Package usage says, by syntax alone, where a module uses a value and under which conditions.
// The flow analysis ignores conditions, and this is for the questions that depend on a condition.
package usage

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/parse/scope"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Index leads from a node to its parent, and from a name to its uses.
type Index struct {
	*syntax.Tree
	scopes  *scope.Table
	parents []syntax.ID
	// uses go by declaration.
	uses map[syntax.ID][]syntax.ID
	// exits has, for each block, the `if` statements that may leave it.
	exits map[syntax.ID][]syntax.ID
}

// NewIndex indexes a module.
func NewIndex(tree *syntax.Tree, scopes *scope.Table) *Index {
	x := &Index{tree, scopes, make([]syntax.ID, len(tree.Nodes)), map[syntax.ID][]syntax.ID{}, map[syntax.ID][]syntax.ID{}}
	for n := range syntax.ID(len(tree.Nodes)) {
		for child := range tree.Children(n) {
			x.parents[child] = n
		}
		if declaration := x.declaration(n); declaration != 0 && declaration != n {
			x.uses[declaration] = append(x.uses[declaration], n)
		}
		if tree.Kind(n) == syntax.If {
			if _, then, _ := tree.Branches(n); tree.Leaves(then, true) {
				x.exits[x.parents[n]] = append(x.exits[x.parents[n]], n)
			}
		}
	}
	return x
}

// Parent returns the node that n is a child of.
func (x *Index) Parent(n syntax.ID) syntax.ID { return x.parents[n] }

// declaration returns where a name is declared, or 0 for a global or any other node.
func (x *Index) declaration(n syntax.ID) syntax.ID {
	binding, _ := x.scopes.Lookup(n)
	return binding.Declaration
}

// Definition returns the expression or the function that a name, or a member of a named literal, stands for. It is 0 if there is none.
func (x *Index) Definition(n syntax.ID) syntax.ID {
	if x.Kind(n) == syntax.Member && x.Kind(x.Object(n)) == syntax.Identifier {
		return x.property(x.Definition(x.Object(n)), x.Name(x.Selector(n)))
	}
	binding, declared := x.scopes.Lookup(n)
	if !declared || binding.Reassigned {
		return 0
	}
	switch parent := x.parents[binding.Declaration]; x.Kind(parent) {
	case syntax.FunctionDeclaration:
		return parent
	case syntax.Declarator:
		return x.Value(parent)
	}
	return 0
}

func (x *Index) property(literal syntax.ID, name string) syntax.ID {
	if x.Kind(literal) != syntax.Object {
		return 0
	}
	for pair := range x.Children(literal) {
		// A boolean is a switch, and is set later.
		if x.Kind(pair) == syntax.Pair && x.Name(x.Key(pair)) == name && x.Kind(x.Value(pair)) != syntax.Boolean {
			return x.Value(pair)
		}
	}
	return 0
}

// maxHops bounds how many names, calls and methods one question is followed through.
const maxHops = 8

// Resolve returns what an expression stands for, behind names and `await`.
func (x *Index) Resolve(n syntax.ID) syntax.ID {
	for range maxHops {
		if definition := x.Definition(n); definition != 0 {
			n = definition
		} else if x.Kind(n) == syntax.Await {
			n = x.Operand(n)
		}
	}
	return n
}

// Method returns the receiver and the name of the method that n calls, or 0 and "".
func (x *Index) Method(n syntax.ID) (receiver syntax.ID, name string) {
	if x.Kind(n) != syntax.Call || x.Kind(x.Callee(n)) != syntax.Member {
		return 0, ""
	}
	return x.Object(x.Callee(n)), x.Name(x.Selector(x.Callee(n)))
}

// LoopsOver returns the list that n goes through, if it is a loop, or else 0.
func (x *Index) LoopsOver(n syntax.ID) syntax.ID {
	if x.Kind(n) == syntax.ForIn {
		return x.Subject(n)
	}
	if list, method := x.Method(n); method == "forEach" || method == "map" {
		return list
	}
	return 0
}

// Argument returns an argument of a call, or 0.
func (x *Index) Argument(call syntax.ID, index int) syntax.ID {
	if list := x.Arguments(call); list != 0 && x.Kind(list) == syntax.Arguments {
		return x.Child(list, index)
	}
	return 0
}

// callOn returns the call of a method that n is the receiver of, and its name. The call is 0 for a member that is only read.
func (x *Index) callOn(n syntax.ID) (call syntax.ID, name string) {
	member := x.parents[n]
	if x.Kind(member) != syntax.Member || x.Object(member) != n {
		return 0, ""
	}
	if receiver, _ := x.Method(x.parents[member]); receiver == n {
		call = x.parents[member]
	}
	return call, x.Name(x.Selector(member))
}

// usesOfValue returns the uses of the constant that n is the value of, and whether there is such a constant that is not exported.
func (x *Index) usesOfValue(n syntax.ID) ([]syntax.ID, bool) {
	name := x.DeclaredAs(n)
	if name == 0 || x.Definition(name) != n || x.Kind(x.parents[x.parents[x.parents[name]]]) == syntax.Export {
		return nil, false
	}
	return x.uses[name], true
}

// function returns the function that an expression stands for, or 0.
func (x *Index) function(n syntax.ID) syntax.ID {
	n = x.Resolve(n)
	if n == 0 || !x.IsFunction(n) {
		return 0
	}
	return n
}

// parameter returns the pattern of one of a function's parameters, or 0.
func (x *Index) parameter(function syntax.ID, index int) syntax.ID {
	if function == 0 || index >= len(x.Parameters(function)) {
		return 0
	}
	return x.Parameters(function)[index]
}

// results returns the expressions that a function may give.
func (x *Index) results(function syntax.ID) (results []syntax.ID) {
	body := x.Body(function)
	if x.Kind(body) != syntax.Block {
		return []syntax.ID{body}
	}
	for n := body; x.Contains(body, n); n++ {
		if x.IsFunction(n) {
			n = x.Nodes[n].After - 1
		} else if x.Kind(n) == syntax.Return && x.Operand(n) != 0 {
			results = append(results, x.Operand(n))
		}
	}
	return results
}

func isOneOf(name string, names ...string) bool { return slices.Contains(names, name) }
