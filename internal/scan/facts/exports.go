package facts

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
)

const (
	maxExportDepth  = 32
	maxExportValues = 200_000
)

func (p *Plugin) gatherExports(host *flow.Host) {
	top, reader := Site{Module: host.Entry.Module}, exportReader{p.flow.Solution, maxExportValues}
	export := func(name string) *manifest.Value {
		return reader.read(host.Exports[name], p.flow.WrittenAt(host.Entry.Namespace, name), 0)
	}
	p.Exports = &manifest.Exports{
		Place: top, Manifest: export(manifest.ManifestExport), Tools: export(manifest.ToolsExport), Prompt: export(manifest.PromptExport),
		HasExecutor: p.flow.Holds(host.Exports[manifest.ExecutorExport], heap.Functions|heap.Opaque),
	}
}

// exportReader turns cells into plain data, where each has exactly one value.
type exportReader struct {
	h      *heap.Solution
	budget int
}

// read returns nil for undefined. site is where the value is put in its place.
// It passes over what unseen code might have put there, since the loader compares the real values with these.
func (x *exportReader) read(values heap.Cell, site Site, depth int) *manifest.Value {
	given, _ := x.h.Given(values)
	meant := slices.DeleteFunc(slices.Clone(given), func(v heap.Value) bool { return v.In(heap.Weak) })
	switch {
	case len(meant) > 0:
	case slices.Contains(given, heap.Spurious), slices.Contains(given, heap.Blurred):
		return &manifest.Value{Place: site}
	case slices.Contains(given, heap.Null):
		return &manifest.Value{Kind: manifest.Null, Place: site}
	default:
		return nil
	}
	slices.SortFunc(meant, func(a, b heap.Value) int { return x.h.SiteOf(a).Compare(x.h.SiteOf(b)) })
	first := x.readValue(meant[0], site, depth)
	for _, other := range meant[1:] {
		if !sameData(first, x.readValue(other, site, depth)) {
			return &manifest.Value{Place: site}
		}
	}
	return first
}

func sameData(a, b *manifest.Value) bool {
	return a.Kind == b.Kind && reflect.DeepEqual(a.Plain, b.Plain) && slices.EqualFunc(a.Items, b.Items, sameData) &&
		slices.EqualFunc(a.Fields, b.Fields, func(x, y manifest.Field) bool { return x.Name == y.Name && sameData(x.Value, y.Value) })
}

func (x *exportReader) readValue(v heap.Value, site Site, depth int) *manifest.Value {
	h, out := x.h, &manifest.Value{Place: site}
	x.budget--
	if depth > maxExportDepth || x.budget < 0 {
		return out
	}
	if made := h.SiteOf(v); made.Module != nil && (made.Module == site.Module || v.In(heap.Records)) {
		out.Place, site = made, made
	}
	text, isText := h.ConstantText(v)
	number, isNumber := h.NumberOf(v)
	switch items, isList := h.Items(v); {
	case isText:
		x.budget -= len(text) / 64
		out.Kind, out.Plain = manifest.String, text
	case isNumber:
		out.Kind, out.Plain = manifest.Number, number
	case v.In(heap.Booleans):
		out.Kind, out.Plain = manifest.Boolean, v == heap.True
	case v.In(heap.Functions):
		out.Kind = manifest.Function
	case isList:
		out.Kind = manifest.List
		for _, item := range items {
			out.Items = append(out.Items, cmp.Or(x.read(item, site, depth+1), &manifest.Value{Kind: manifest.Null, Place: site}))
		}
	default:
		x.readRecord(out, v, depth)
	}
	return out
}

func (x *exportReader) readRecord(out *manifest.Value, v heap.Value, depth int) {
	properties, exact := x.h.Properties(v)
	if !exact || len(x.h.Meant(x.h.Object(v).Own(heap.Prototypes))) > 0 {
		return
	}
	out.Kind = manifest.Record
	for _, property := range properties {
		if field := x.read(property.Values, cmp.Or(property.Site, x.h.SiteOf(v)), depth+1); field != nil {
			out.Fields = append(out.Fields, manifest.Field{Name: strings.Clone(x.h.Spelling(property.Name)), Value: field})
		}
	}
}
