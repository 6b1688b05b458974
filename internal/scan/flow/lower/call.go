package lower

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

func (e *env) evaluateCall(n syntax.ID) cell {
	tree, callee := e.Tree, e.Tree.Callee(n)
	c := e.at(n).NewCall(0)
	c.Callee, c.New = callee, tree.Kind(n) == syntax.New
	e.evaluateArguments(c, tree.Arguments(n))
	if e.Package == nil {
		e.OwnCalls = append(e.OwnCalls, c)
	}
	optional := !c.New && tree.IsOptional(n)
	switch kind := tree.Kind(callee); {
	case kind == syntax.ImportKeyword, kind == syntax.Member && tree.Kind(tree.Object(callee)) == syntax.ImportKeyword:
		e.importDynamic(c, c.Arg(0), false)
		c.Serialize(c.ArgsFrom(1), 0)
	case kind == syntax.Super && e.class != nil:
		e.constructParent(c)
	case c.New || kind != syntax.Member && kind != syntax.Index:
		functions := e.evaluate(callee)
		c.Optional = optional || e.chainEnd == callee
		c.Invoke(functions)
	default:
		base, this := e.evaluateBase(callee, 0)
		c.This, c.Optional = this, optional || e.isChained(callee)
		switch {
		case base != this:
			c.Invoke(e.at(callee).LoadComputed(0, base, e.selector(callee), this))
		case kind == syntax.Member:
			c.InvokeMethod(e.name(tree.Selector(callee)))
		default:
			c.InvokeComputed(e.selector(callee))
		}
	}
	if c.Optional {
		e.endChain(n)
	}
	return c.Result
}

func (e *env) evaluateArguments(c *heap.Call, list syntax.ID) {
	tree := e.Tree
	if list == 0 {
		return
	} else if tree.Kind(list) == syntax.Template {
		c.Args = e.tagArguments(list)
		return
	}
	c.Written = list
	for argument := range tree.Children(list) {
		switch {
		case tree.Kind(argument) != syntax.Spread:
			c.Args = append(c.Args, e.evaluate(argument))
			continue
		case argument == tree.Last(list):
			c.Spread = e.evaluate(tree.Operand(argument))
			c.Iterate(c.Spread) // even if the callee never looks
		default:
			c.Spread = e.at(argument).BuildArray(e.pieces(list, len(c.Args)))
		}
		return
	}
}
