package syntax

import "strings"

// This file names the children of each Kind. A part that is left out is 0.

// Operand returns the one child of a Unary, Update, Await, Yield, Spread, Rest, Return, Throw,
// ComputedKey, Substitution, Heritage, Namespace or StaticBlock, or what an Export starts with.
func (t *Tree) Operand(n ID) ID { return t.Child(n, 0) }

// Left returns the first operand of a Binary.
func (t *Tree) Left(n ID) ID { return n + 1 }

// Right returns the second operand of a Binary.
func (t *Tree) Right(n ID) ID { return t.second(n) }

// Target returns what an Assign, AssignOperation, Declarator, Defaulted or ForIn gives a value to.
func (t *Tree) Target(n ID) ID { return n + 1 }

// Value returns the value of an Assign, AssignOperation, Declarator, Defaulted, Pair or Field.
func (t *Tree) Value(n ID) ID { return t.second(n) }

// Key returns the key of a Pair, Method or Field, or the name that a Specifier starts with.
func (t *Tree) Key(n ID) ID { return n + 1 }

// Alias returns the name that a Specifier ends with.
func (t *Tree) Alias(n ID) ID { return t.Last(n) }

// Object returns what a Member or Index reads from, or the object of a With.
func (t *Tree) Object(n ID) ID { return n + 1 }

// Selector returns the Property of a Member, or the key of an Index.
func (t *Tree) Selector(n ID) ID { return t.second(n) }

// Callee returns what a Call or New calls.
func (t *Tree) Callee(n ID) ID { return n + 1 }

// Arguments returns the Arguments or Template of a Call or New.
func (t *Tree) Arguments(n ID) ID { return t.second(n) }

// Subject returns what a ForIn loops over.
func (t *Tree) Subject(n ID) ID { return t.Child(n, t.Count(n)-2) }

// Body returns the body of a function, class, loop, With or Catch.
func (t *Tree) Body(n ID) ID { return t.Last(n) }

// Branches returns the parts of an If, While or Conditional.
func (t *Tree) Branches(n ID) (condition, then, otherwise ID) {
	return n + 1, t.second(n), t.Child(n, 2)
}

// OwnName returns the Identifier that names a function or a class.
func (t *Tree) OwnName(n ID) ID {
	if t.Kind(n) == Arrow || t.Kind(n) == Method || t.Kind(n+1) != Identifier {
		return 0
	}
	return n + 1
}

// DeclaredAs returns the Identifier that n is the first value of, as in `const name = n`.
func (t *Tree) DeclaredAs(n ID) ID {
	if n < 2 || t.Kind(n-2) != Declarator || t.Kind(n-1) != Identifier || t.Value(n-2) != n {
		return 0
	}
	return n - 1
}

// Parameters returns the patterns of a function's parameters.
func (t *Tree) Parameters(n ID) (patterns []ID) {
	list := t.Find(n, Parameters)
	if list == 0 {
		return []ID{n + 1} // x => …
	}
	for pattern := range t.Children(list) {
		if t.Kind(pattern) == Defaulted && t.Value(pattern) == 0 {
			pattern = t.Target(pattern) // the TypeScript grammar wraps every parameter
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

// Caught returns the pattern of a Catch.
func (t *Tree) Caught(n ID) ID {
	if t.second(n) == 0 {
		return 0
	}
	return n + 1
}

// IsOptional reports whether a Member, Index or Call is written with `?.`.
func (t *Tree) IsOptional(n ID) bool {
	return strings.Contains(t.Code[t.Nodes[n+1].End:t.Nodes[t.second(n)].Start], "?.")
}

// IsFunction reports whether n has a body that runs only when it is called.
func (t *Tree) IsFunction(n ID) bool {
	kind := t.Kind(n)
	return kind == Function || kind == FunctionDeclaration || kind == Arrow || kind == Method
}

// IsStrict reports whether a Program or a function's body starts with "use strict".
func (t *Tree) IsStrict(body ID) bool {
	for statement := range t.Children(body) {
		directive := t.Operand(statement)
		if t.Kind(statement) != Statement || directive == 0 || t.Kind(directive) != String {
			break
		} else if t.Name(directive) == "use strict" {
			return true
		}
	}
	return false
}

// Count returns the number of n's children.
func (t *Tree) Count(n ID) (count int) {
	for range t.Children(n) {
		count++
	}
	return count
}

// Size returns the number of nodes in n.
func (t *Tree) Size(n ID) int { return int(t.Nodes[n].After - n) }

// Contains reports whether inner is n or lies in it.
func (t *Tree) Contains(n, inner ID) bool { return n <= inner && inner < t.Nodes[n].After }

// Parent returns the node that n is a child of. It takes as long as n's earlier siblings are large.
func (t *Tree) Parent(n ID) ID {
	parent := n - 1
	for !t.Contains(parent, n) {
		parent--
	}
	return parent
}

// Leaves reports whether a statement always returns or throws, or if jumps count, breaks or continues.
func (t *Tree) Leaves(n ID, jumps bool) bool {
	switch t.Kind(n) {
	case Return, Throw:
		return true
	case Jump:
		return jumps
	case Block, Catch:
		for statement := range t.Children(n) {
			if t.Kind(statement) == Jump {
				return jumps
			}
		}
		return t.Last(n) != 0 && t.Leaves(t.Last(n), jumps)
	case If:
		_, then, otherwise := t.Branches(n)
		return otherwise != 0 && t.Leaves(then, jumps) && t.Leaves(otherwise, jumps)
	case Try:
		handler := t.Find(n, Catch)
		return t.Leaves(t.Operand(n), jumps) && (handler == 0 || t.Leaves(handler, jumps))
	}
	return false
}

func (t *Tree) second(n ID) ID {
	if second := t.Nodes[n+1].After; second < t.Nodes[n].After {
		return second
	}
	return 0
}
