package flow

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/lower"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
)

// Host does with mod.ts what the loader does: it reads the exports, makes the executor and calls it.
type Host struct {
	Entry *lower.Module
	// Exports are the values of the names that the loader reads.
	Exports map[string]heap.Cell
	// Results are what the executor may return or throw.
	Results []heap.Cell
	// Returned are only what it returns.
	Returned []heap.Cell
	root     *heap.Activation
}

func newHost(h *heap.Heap, entry *lower.Module, root *heap.Activation) *Host {
	host := &Host{Entry: entry, Exports: map[string]heap.Cell{}, root: root}
	at, namespace := host.root.At(heap.Site{Module: entry.Module}), h.Only(entry.Namespace.Value)
	for _, name := range []string{manifest.ManifestExport, manifest.ToolsExport, manifest.PromptExport, manifest.ExecutorExport} {
		host.Exports[name] = at.LoadFor(heap.Present, namespace, h.Name(name))
		at.Serialize(host.Exports[name], 0)
	}
	h.Each(host.Exports[manifest.ExecutorExport], heap.Callables, func(v heap.Value) {
		at := at
		if v.In(heap.Functions) {
			h.Object(v).Function.Hosted = true
			at.Site = h.Object(v).Site
		}
		executors := at.Await(at.CallBack(h.Only(v), 0, newContext(at)))
		input := at.Cell(at.NewData())
		h.Inputs = append(h.Inputs, heap.Source{Site: at.Site, Cell: input, Message: "a tool's input arrives here"})
		results := at.Await(at.CallBack(executors, 0, h.Only(heap.AnyText), input))
		at.Serialize(results, 0)
		host.Results, host.Returned = append(host.Results, results, at.Thrown), append(host.Returned, results)
		at.Escape(at.Union(results, at.Filter(executors, heap.All&^heap.Functions)), heap.ToLoader)
	})
	h.AtRest(heap.RankExports, func() { at.Escape(namespace, heap.ToLoader) })
	return host
}

func newContext(at heap.At) heap.Cell {
	h, context := at.Heap(), at.NewRecord()
	config := h.Declare(context, h.Name("config"), at.Site)
	h.Add(config, h.Intrinsic(builtins.Named(builtins.Config)).Value)
	at.MarkSecret(config, "the plugin's settings arrive here, as `context.config`")
	h.Add(h.Declare(context, h.Name("pluginName"), at.Site), heap.AnyText)
	for _, name := range []string{"log", "getSessionTaint", "escalateTaint"} {
		h.Add(h.Declare(context, h.Name(name), at.Site), h.Intrinsic(builtins.Named(builtins.Context).Members[name]).Value)
	}
	return h.Only(context.Value)
}
