package fix

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Apply returns a file's bytes with fixes made, in its own encoding, and those fixes. It passes over a fix that overlaps an
// earlier one. An edit that several fixes share is made once.
func Apply(file *source.File, fixes []plugin.Fix) (raw []byte, made []plugin.Fix, err error) {
	var taken []splice
	for _, fix := range fixes {
		var added []splice
		for _, edit := range fix.Edits {
			start := file.Lines().Offset(source.Position{Line: edit.Line, Column: edit.Column})
			end := file.Lines().Offset(source.Position{Line: edit.EndLine, Column: edit.EndColumn})
			if next := (splice{start, end, edit.Text}); !slices.Contains(taken, next) {
				added = append(added, next)
			}
		}
		if added != nil && !slices.ContainsFunc(added, func(next splice) bool { return slices.ContainsFunc(taken, next.overlaps) }) {
			taken, made = append(taken, added...), append(made, fix)
		}
	}
	slices.SortStableFunc(taken, compareSplices)
	raw, err = file.Encode(spliced(file.Text, taken...))
	return raw, made, err
}

func (s splice) overlaps(other splice) bool { return s.start < other.end && other.start < s.end }
