package report

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
)

const (
	briefText = 600
	briefFlow = 6
)

// Brief is JSON for a model's context: its lists are bounded, and `omitted` counts what each lost.
func Brief(result *analyzer.Result) any {
	out := resultJSON(result)
	out.Omitted = map[string]int{}
	out.briefFindings()
	out.Problems, out.Notes = out.briefRemarks("problems", out.Problems), out.briefRemarks("notes", out.Notes)
	out.briefFixes()
	for i := range out.Waived {
		out.Waived[i].Flow = out.Waived[i].Flow[:0]
		cut(&out.Waived[i].Message, &out.Waived[i].Help, &out.Waived[i].Reason)
	}
	out.Waived = within(out.Waived, 1500, out.Omitted, "waived", func(w jsonWaived) string { return w.Rule })
	out.IgnoredFiles = within(out.IgnoredFiles, 500, out.Omitted, "ignoredFiles", nil)
	if out.Policy != "" { // an agent is not told where the file is
		out.Policy = filepath.Base(out.Policy)
	}
	out.Capabilities = within(out.Capabilities, 1500, out.Omitted, "capabilities", func(c jsonCapability) string { return c.Kind })
	out.Packages = within(out.Packages, 2000, out.Omitted, "packages", nil)
	out.ScannedFiles = within(out.ScannedFiles, 1000, out.Omitted, "scannedFiles", nil)
	if m := out.Manifest; m != nil {
		cut(&m.Name, &m.Version, &m.Description)
		m.DeclaredEndpoints = within(m.DeclaredEndpoints, 1000, out.Omitted, "declaredEndpoints", nil)
		kept := within(m.Manifest.Settings, 2500, out.Omitted, "settings", nil)
		maps.DeleteFunc(m.Settings, func(name string, _ jsonSetting) bool {
			return !slices.ContainsFunc(kept, func(setting plugin.Setting) bool { return setting.Name == name })
		})
	}
	return out
}

func (out *jsonResult) briefFindings() {
	entries := make([]briefFinding, len(out.Findings))
	for i, f := range out.Findings {
		if len(f.Flow) > briefFlow {
			f.Flow = slices.Concat(f.Flow[:briefFlow/2], f.Flow[len(f.Flow)-briefFlow/2:])
		}
		for i := range f.Flow {
			cut(&f.Flow[i].Message)
		}
		cut(&f.Message, &f.Help, &out.Warnings[i])
		entries[i] = briefFinding{f, out.Warnings[i]}
	}
	entries = within(entries, 8000, out.Omitted, "findings", func(e briefFinding) string { return e.Rule })
	out.Findings = convert(entries, func(e briefFinding) jsonFinding { return e.jsonFinding })
	out.Warnings = convert(entries, func(e briefFinding) string { return e.Warning })
	if extra := out.Omitted["findings"]; extra > 0 {
		out.Omitted["warnings"] = extra
	}
}

func (out *jsonResult) briefRemarks(name string, remarks []jsonRemark) []jsonRemark {
	for i := range remarks {
		cut(&remarks[i].Message, &remarks[i].Help)
	}
	return within(remarks, 2500, out.Omitted, name, func(r jsonRemark) string { return r.ID })
}

// briefFixes gives fixes a budget of their own, so that none crowds out a finding. A fix is kept whole or not at all.
func (out *jsonResult) briefFixes() {
	var lists []*[]jsonFix
	for i := range out.Findings {
		lists = append(lists, &out.Findings[i].Fixes)
	}
	for _, remarks := range [][]jsonRemark{out.Problems, out.Notes} {
		for i := range remarks {
			lists = append(lists, &remarks[i].Fixes)
		}
	}
	budget := 6000
	for _, fixes := range lists {
		*fixes = within(*fixes, budget, out.Omitted, "fixes", nil)
		for _, fix := range *fixes {
			budget -= briefSize(fix)
		}
	}
}

type briefFinding struct {
	jsonFinding
	Warning string
}

// briefSize is the length of an item's JSON, less that of its fixes.
func briefSize(item any) int {
	switch owner := item.(type) {
	case briefFinding:
		owner.Fixes = nil
		item = owner
	case jsonRemark:
		owner.Fixes = nil
		item = owner
	}
	encoded, _ := json.Marshal(item)
	return len(encoded)
}

func cut(texts ...*string) {
	for _, text := range texts {
		*text = plaintext.Cut(*text, briefText)
	}
}

// within keeps, in their order, the items that fit in a budget of bytes. Each kind gets one before any gets another.
func within[T any](list []T, budget int, omitted map[string]int, name string, kindOf func(T) string) []T {
	order, turn, seen := make([]int, len(list)), make([]int, len(list)), map[string]int{}
	for i, item := range list {
		order[i] = i
		if kindOf != nil {
			turn[i] = seen[kindOf(item)]
			seen[kindOf(item)]++
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(turn[a], turn[b]) })
	var kept []int
	for _, i := range order {
		if size := briefSize(list[i]); size < budget {
			kept, budget = append(kept, i), budget-size
		} else {
			omitted[name]++
		}
	}
	slices.Sort(kept)
	return convert(kept, func(i int) T { return list[i] })
}
