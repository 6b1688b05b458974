package rules

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/rules/check"
)

var functionConstructor = Rule{
	ID: "function-constructor", Category: "code-execution", Weight: 3,
	Summary: "A function is compiled from text",
	FiresOn: "`Function` called, constructed or handed on, and a function's `.constructor` (async and generator kinds too) " +
		"used the same way. Not `Function.prototype.call`, `apply`, `bind` or `toString`, a test such as `instanceof " +
		"Function`, or `new this.constructor()`.",
	Reason: "It is `eval` under another name.",
	Remedy: "Write the function in the source. To build behaviour from input, return a closure or look it up in a table of " +
		"functions.",
	Before: `export const add = new Function("a", "b", "return a + b");`,
	After:  `export const add = (a: number, b: number) => a + b;`,
	check:  checkCompilers,
}

const asMember = "Function constructor (as a function's .constructor)"

func checkCompilers(p *check.Pass) {
	uses := p.Uses(func(_ heap.UseKind, b *heap.Builtin, _ string) bool {
		return b.Name == builtins.Function || b.Name == builtins.FunctionConstructor || b.Name == builtins.MaybeFunction || b.Name == builtins.Compiled
	})
	c := compilers{runs: map[facts.Site][]facts.Use{}, mixed: map[facts.Site]bool{}, named: map[facts.Site]bool{}}
	for _, use := range uses {
		switch {
		case use.Builtin.Name == builtins.Compiled && use.Kind == heap.Called && !use.Call.Outside:
			c.runs[use.From] = append(c.runs[use.From], use)
		case use.Kind == heap.Named && !use.Operand.Only(heap.Functions|heap.Builtins), use.Kind == heap.Called && use.Call.Others != 0:
			c.mixed[use.Site] = true
		case use.Kind == heap.Named:
			c.named[use.Site] = true
		}
	}
	for _, use := range uses {
		place := use.Place
		// Own code answers for its call of one that it has from a package.
		isBorrowed := facts.InPackage(use.From) && !facts.InPackage(use.Site) && use.Call != nil && use.Call.Others == 0 && !use.Call.Outside
		if use.From.Module != nil && !isBorrowed {
			place.Site = use.From
		}
		switch name := use.Builtin.Name; {
		case name == builtins.Compiled:
		case name == builtins.Function:
			if use.Kind == heap.Called || use.Kind == heap.Escaped {
				p.At(place, "Function constructor")
			}
		case use.Kind == heap.Escaped:
			if name == builtins.FunctionConstructor && c.named[use.From] && !c.mixed[use.From] {
				p.At(place, asMember)
			}
		case use.Kind == heap.Called && use.From.Module == nil && name == builtins.FunctionConstructor:
			if use.Operand.Only(heap.Texts|heap.Data) && c.isRunByKey(use) {
				place.Assumed = &facts.Assumption{Site: use.Site, That: "the key that is chosen at run time is \"constructor\""}
				p.At(place, asMember)
			}
		case use.Kind == heap.Passed && use.Call.HasArguments && !use.Call.Outside:
			isClone := use.Call.New && use.Operand.Only(heap.Numbers|heap.Functions)
			if name == builtins.FunctionConstructor && !c.mixed[use.From] && !c.mixed[use.Site] && !isClone {
				p.At(place, asMember)
			} else if c.compiles(use) {
				place.Assumed = &facts.Assumption{Site: place.Site, That: "this is the constructor of a function"}
				p.At(place, asMember)
			}
		}
	}
}

// compilers tells compiling from cloning, which reads `.constructor` from every kind of value.
type compilers struct {
	// runs are the calls of what was made at a site.
	runs map[facts.Site][]facts.Use
	// named are the places that read a function's constructor, other than to test it,
	// and mixed those that read or call the constructors of other things too.
	named, mixed map[facts.Site]bool
}

// compiles judges a call of a constructor that only may be Function. Cloning code uses `new`, and does not call what it gets.
func (c compilers) compiles(use facts.Use) bool {
	// Where other things are called too, a constructor may have come only by being mixed up with them.
	if member := use.Call.Member; member != "constructor" && (!slices.Contains(indirectCalls, member) || use.Call.Others&(heap.Functions|heap.Blurs|heap.Mixers) != 0) {
		return use.Operand.Only(heap.Texts|heap.Data) && c.isRunNearby(use)
	}
	isText := use.Operand.Only(heap.Texts)
	if use.Builtin.Name == builtins.FunctionConstructor {
		return c.isRunNearby(use) || use.Operand.Only(heap.Texts|heap.Data|heap.Unknowns) && (isText || !use.Call.New)
	}
	return c.isRunNearby(use) || isText && !use.Call.New
}

// isRunByKey judges a call that reaches Function only if a key that is chosen at run time is "constructor".
func (c compilers) isRunByKey(use facts.Use) bool {
	if use.Call.Others == 0 && slices.ContainsFunc(c.runs[use.Call.Site], func(run facts.Use) bool { return run.Call.Others&^heap.Mixers == 0 }) {
		return true // neither call can mean anything else
	}
	// A method that is called by its name, and is there, is what the author meant.
	return (use.Call.Others == 0 || slices.Contains(indirectCalls, use.Call.Member)) && c.isRunNearby(use)
}

// indirectCalls are the members by which a call does not say which function it means.
var indirectCalls = []string{"", "call", "apply", "construct"}

// isRunNearby reports whether a function goes on to call what it made. Farther off, that may have been mixed up with functions.
func (c compilers) isRunNearby(use facts.Use) bool {
	made := use.Call.Site
	return slices.ContainsFunc(c.runs[made], func(run facts.Use) bool {
		call := run.Call.Site
		return call.Module == made.Module && run.Function() == use.Function() && call != made &&
			(call.Node > made.Node || call.Module.Tree.Contains(call.Node, made.Node))
	})
}
