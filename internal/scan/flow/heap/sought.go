package heap

import (
	"cmp"
	"slices"
	"strings"
)

// APINames are built-ins by their usual spelling. One that ends in * stands for the members of its owner that start so.
type APINames []string

// Match reports whether a built-in is among them. In name, * stands for a member that is chosen at run time.
func (names APINames) Match(name string) bool {
	if owner, isComputed := strings.CutSuffix(name, ".*"); isComputed {
		return names.below(owner)
	}
	return slices.ContainsFunc(names, func(pattern string) bool {
		start, isFamily := strings.CutSuffix(pattern, "*")
		rest, starts := strings.CutPrefix(name, start)
		return starts && (rest == "" || isFamily && !strings.Contains(rest, "."))
	})
}

// below reports whether one of them is reached through owner.
func (names APINames) below(owner string) bool {
	return slices.ContainsFunc(names, func(pattern string) bool {
		rest, starts := strings.CutPrefix(pattern, owner)
		return starts && strings.HasPrefix(rest, ".")
	})
}

// Seek has the mentions of some built-ins logged as Sought. Call it before anything is added to the heap.
func (h *Heap) Seek(names APINames) { h.sought = names }

// leadsToSought leaves out what is guarded, which is never lost without a finding.
func (h *Heap) leadsToSought(b *Builtin) bool { return b.Traits&Guard == 0 && h.sought.below(b.Name) }

func (h *Heap) memberName(owner *Builtin, name string) string {
	if owner == h.runtime.Global {
		return name
	}
	return owner.Name + "." + name
}

// markSought makes the reading of a member of b a Use, and leaves its value alone. via is as for a member.
func (h *Heap) markSought(s *slot, b *Builtin, via *Object) {
	if len(h.sought) == 0 {
		return
	}
	name := h.Spelling(s.name)
	spellings, row := []string{h.memberName(b, name)}, b.Member(name)
	switch {
	case s.name == AnyName && h.leadsToSought(b):
		spellings = []string{b.Name + ".*"}
	case !s.name.isSpelled() || h.IsSymbol(s.name):
		return
	case row != nil:
		spellings = append(spellings, row.Name) // it may be another name of a built-in
	case b.inherits(name) || s.name == thenName || s.name == Proto || name == "default" && b.Traits&IsModule != 0:
		return
	}
	for _, spelling := range slices.Compact(spellings) {
		if h.sought.Match(spelling) {
			h.Add(s.own, h.newMember(member{kind: Sought, builtin: cmp.Or(row, b), name: spelling, via: via}))
		}
	}
}
