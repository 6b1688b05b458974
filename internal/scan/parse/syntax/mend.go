package syntax

import (
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// mender rewrites valid code that esbuild refuses. It changes only the tokens that
// esbuild's errors point at, so a string or a comment cannot steer it into other code.
type mender uint8

const (
	// keepPositions leaves every token where it was. A tree has no labels, so they may go.
	keepPositions mender = iota
	// keepMeaning leaves every token on its line.
	keepMeaning
)

// edit replaces a range of a text, and pads what is shorter.
type edit struct {
	start, end int
	text       string
}

func applyEdits(text string, edits []edit) string {
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		if e.start >= done {
			out.WriteString(text[done:e.start] + e.text + strings.Repeat(" ", max(e.end-e.start-len(e.text), 0)))
			done = e.end
		}
	}
	return out.String() + text[done:]
}

func (m mender) apply(r reading, errors []api.Message) string {
	lines := source.NewLines(r.text, source.JavaScriptBreaks)
	var edits, labels []edit
	for _, message := range errors {
		switch {
		case strings.HasPrefix(message.Text, "Cannot continue to label"):
			start := offsetOf(lines, message.Location)
			labels = append(labels, edit{start: start, end: start + message.Location.Length})
		case strings.HasPrefix(message.Text, "Deferred imports"):
			// A bundle cannot put off running one of its parts until it is used.
			start := offsetOf(lines, message.Location)
			head := strings.TrimSuffix(strings.TrimRight(r.text[:start], " \t"), ".")
			edits = append(edits, edit{start: len(head), end: start + message.Location.Length})
		}
	}
	if len(labels) > 0 {
		edits = append(edits, m.relabel(r, lines, labels)...)
	}
	return applyEdits(r.text, edits)
}

// relabel mends `a: b: for (…) continue a`, as esbuild takes only the last label for the loop's.
// To learn where a is declared, it puts a second `a:` in place of the continue, and reads the complaint.
func (m mender) relabel(r reading, lines *source.Lines, labels []edit) (edits []edit) {
	var probes []edit
	uses := map[int]edit{}
	for _, label := range labels {
		if keyword := strings.LastIndex(r.text[:label.start], "continue"); keyword >= 0 {
			probes, uses[keyword] = append(probes, edit{keyword, label.end, r.text[label.start:label.end] + ":break"}), label
		}
	}
	const gap = `(?:\s|//.*\n|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/)*`
	stack := regexp.MustCompile(`^(?:([\w$\pL\pM\pN]+)` + gap + `:` + gap + `)+(?:for|while|do)\b`)
	for _, message := range api.Transform(applyEdits(r.text, probes), r.options).Errors {
		if !strings.HasPrefix(message.Text, "Duplicate label") {
			continue
		}
		use, probed := uses[offsetOf(lines, message.Location)]
		if loop := stack.FindStringSubmatch(r.text[offsetOf(lines, message.Notes[0].Location):]); probed && loop != nil {
			if m == keepMeaning {
				use.text = loop[1]
			}
			edits = append(edits, use)
		}
	}
	return edits
}
