package facts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/taint"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Step is one place on the way to a finding.
type Step struct {
	Site
	Message string
}

// Flow is the way of a value from where the plugin gets it.
type Flow struct {
	Steps   []Step
	Assumed *Assumption
}

// flowOf returns the steps of a path, and then last. It returns nil for no path.
func flowOf(path *taint.Path, last Step) *Flow {
	if path == nil {
		return nil
	}
	flow := &Flow{Assumed: path.Assumed}
	if path.Source.Module != nil {
		flow.Steps = []Step{{path.Source.Site, path.Source.Message}}
	}
	for _, site := range path.Variables {
		flow.Steps = append(flow.Steps, Step{site, fmt.Sprintf("it passes through `%s`", site.Module.Tree.Name(site.Node))})
	}
	flow.Steps = append(flow.Steps, last)
	return flow
}

// noMixer lets a trace through no code that has no model.
func noMixer(*heap.Object) bool { return false }

// atTangles stops a trace where it would go on among values that are not kept apart.
func (p *Plugin) atTangles(from, _ heap.Cell, _ heap.Kinds) bool {
	return p.graph().IsShared(from) || p.flow.Holds(from, heap.Blurs)
}

// What the mixers stand for that may give a value back in another form, and those among them that never do.
var (
	recoder = plaintext.Pattern("^`(Response|\\w*Stream|FileReader|crypto\\.|node:(stream|zlib|querystring|crypto|string_decoder)|" +
		"[a-z]\\w*`)|^this call|^the code that is handed this|^a built-in method")
	oneWay = plaintext.Pattern(`(?i)digest|sign|hash|hmac|createPublicKey`)
)

// recodes picks the built-ins that may give a value back in another form, as a stream or a cipher does.
// What unseen code, another program or a host answers is its own.
func recodes(mixer *heap.Object) bool {
	return recoder().MatchString(mixer.StandsFor()) && !oneWay().MatchString(mixer.StandsFor())
}

// isOfBuiltin reports whether what is assumed is only that a certain built-in gives back what it is given.
func isOfBuiltin(assumed *Assumption) bool {
	return strings.HasPrefix(assumed.That, "`") || strings.HasPrefix(assumed.That, builtins.Connection)
}

// followLeading follows sources as far as they make up the start of a text, which for a URL is its host.
func (p *Plugin) followLeading(sources []heap.Source) *taint.Trace {
	trailing := p.trailingEdges()
	return p.graph().Follow(taint.Query{
		Sources: sources, Enters: func(*heap.Object) bool { return true },
		Stops: func(from, to heap.Cell, _ heap.Kinds) bool { return trailing[[2]heap.Cell{from, to}] },
	})
}

// findTrailingEdges returns the edges by which a value becomes a part of a text, but not its start.
func (p *Plugin) findTrailingEdges() map[[2]heap.Cell]bool {
	trailing := map[[2]heap.Cell]bool{}
	for _, operation := range p.flow.Operations {
		if operation.Op != syntax.Plus {
			continue
		}
		leads := true
		for _, operand := range operation.Operands {
			if !leads {
				trailing[[2]heap.Cell{operand, operation.Result}] = true
			}
			leads = leads && slices.ContainsFunc(p.texts(operand), isScheme)
		}
	}
	// A member of a blurred value is taken to be made of it, but it is not how that starts.
	for _, read := range p.flow.Reads {
		if p.flow.Holds(read.Base, heap.Blurs) && !p.flow.Holds(read.Base, heap.Data) {
			trailing[[2]heap.Cell{read.Base, read.Out}] = true
		}
	}
	return trailing
}

// isScheme reports whether a text is no more than what stands before a host.
func isScheme(text string) bool {
	return text == "" || strings.HasSuffix(text, "//") || slices.Contains([]string{"http", "https", "http:", "https:"}, text)
}
