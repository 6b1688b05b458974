package facts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/usage"
)

// Patch is a store to a member of a built-in, or its deletion.
type Patch struct {
	Place
	// Member is empty when it is chosen at run time, and "@name" for a well-known symbol.
	Owner, Member string
	Deletes       bool
	// FillsGap is set if a test lets it happen only where the member is missing.
	FillsGap bool
}

// Patches returns what the plugin does to the built-ins that it shares with all other code.
func (p *Plugin) Patches() (patches []Patch) {
	var classes map[heap.Cell]string
	for _, use := range p.flow.Uses {
		if use.Kind != heap.Stored || use.Through.IsSloppyThis() || use.Builtin.Traits&heap.Dictionary != 0 ||
			strings.HasPrefix(use.Name, heap.PrivatePrefix) {
			continue
		}
		// Among the plugin's own objects, a built-in is more likely to have been mixed up with them than to be meant.
		if p.flow.Holds(use.Operand, heap.Blurs) ||
			p.flow.Holds(use.Operand, heap.Allocated&^heap.Mixers) && (use.Name == "" || use.Builtin.Name != builtins.Global) {
			continue
		}
		patch := Patch{Place: placeOf(use), Owner: use.Builtin.Name, Member: strings.Replace(use.Name, heap.SymbolPrefix, "@", 1),
			Deletes: use.Payload == 0}
		if p.flow.Holds(use.Operand, heap.Allocated) {
			patch.Assumed = &Assumption{Site: use.Site, That: "this is the built-in, among the objects that it may be"}
		}
		if patch.Owner == builtins.ClassPrototype {
			if classes == nil {
				classes = p.classPrototypes()
			}
			patch.Owner = cmp.Or(classes[use.Operand], patch.Owner)
		}
		has := func(name string) bool { return name == use.Name || builtins.HasMember(patch.Owner, name) }
		patch.FillsGap = usage.Polyfill{Index: p.usage(use.Module), Has: has, IsGlobal: patch.Owner == builtins.Global}.FillsGap(use.Node)
		patches = append(patches, patch)
	}
	Sort(patches, func(patch Patch) string { return patch.Owner + patch.Member })
	return patches
}

// classPrototypes names the prototypes that the analysis has one value for, by the classes that they were read from.
func (p *Plugin) classPrototypes() map[heap.Cell]string {
	h, prototype := p.flow, p.flow.Existing(builtins.Named(builtins.ClassPrototype))
	starts := map[string][]heap.Cell{}
	for _, read := range h.Reads {
		for _, v := range h.Values(read.Base) {
			if read.Name == heap.Prototype && v.In(heap.Builtins) && slices.Contains(h.Values(read.Out), prototype) {
				name := h.Object(v).Builtin.Name + ".prototype"
				starts[name] = append(starts[name], read.Out)
			}
		}
	}
	names := map[heap.Cell]string{}
	for _, name := range slices.Sorted(maps.Keys(starts)) {
		for pending := starts[name]; len(pending) > 0; pending = pending[1:] {
			if c := pending[0]; names[c] == "" && slices.Contains(h.Values(c), prototype) {
				names[c] = name
				for to := range h.Edges(c) {
					pending = append(pending, to)
				}
			}
		}
	}
	return names
}
