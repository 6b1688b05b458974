package scope

import (
	"math"
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// markUnset finds the `var`s that can be read before their declarations have run. The others are as good as a `let`.
func (b *binder) markUnset() {
	tree := b.tree
	// A binding is set in the nodes [from, to).
	type span struct{ from, to syntax.ID }
	set := map[int32]span{}
	for i, node := range tree.Nodes {
		block := syntax.ID(i)
		if node.Kind != syntax.Program && node.Kind != syntax.Block && node.Kind != syntax.For {
			continue
		}
		// A function that is declared further down can run as soon as it is mentioned.
		firstMention := syntax.ID(math.MaxUint32)
		for _, statement := range slices.Backward(slices.Collect(tree.Children(block))) {
			if tree.Kind(statement) == syntax.Export && tree.Operand(statement) != 0 {
				statement = tree.Operand(statement)
			}
			if tree.Kind(statement) == syntax.FunctionDeclaration && tree.OwnName(statement) != 0 {
				function, _ := b.Lookup(tree.OwnName(statement))
				firstMention = min(firstMention, function.FirstUse)
			}
			if tree.Kind(statement) != syntax.Variables || !tree.Has(statement, syntax.Var) {
				continue
			}
			for declarator := range tree.Children(statement) {
				if end := tree.Nodes[declarator].After; tree.Value(declarator) != 0 && end <= firstMention {
					for name := range patternNames(tree, declarator) {
						if index := b.byNode[name]; b.bindings[index-1].Declaration == name {
							set[index] = span{end, node.After}
						}
					}
				}
			}
		}
	}
	for i, index := range b.byNode {
		if n := syntax.ID(i); index != 0 && b.bindings[index-1].Var && n != b.bindings[index-1].Declaration {
			if s := set[index]; n < s.from || n >= s.to {
				b.bindings[index-1].MayBeUnset = true
			}
		}
	}
}
