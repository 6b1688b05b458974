package modules

import (
	"cmp"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Site is a node of a module.
type Site struct {
	Module *Module
	Node   syntax.ID
}

// Span returns the site's place in the author's file.
func (s Site) Span() source.Span { return s.Module.Span(s.Node) }

// Compare orders sites by file and position. The zero Site comes last.
func (s Site) Compare(other Site) int {
	switch {
	case s.Module == other.Module:
		return cmp.Compare(s.Node, other.Node)
	case s.Module == nil:
		return 1
	case other.Module == nil:
		return -1
	}
	return strings.Compare(s.Module.Name, other.Module.Name)
}
