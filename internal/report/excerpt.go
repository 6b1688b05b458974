package report

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/rules"
	"github.com/triggerfish/triggerfish/internal/scan/rules/check"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/scan/text/secret"
)

// How many bytes of a long line are shown before, of and after the marked part.
const (
	maxBefore = 60
	maxMarked = 80
	maxAfter  = 80
	// nearby is enough to hold any token that reaches into those.
	nearby = 1024
)

// sources reads the lines of a result's files, keeping the last file at hand.
type sources struct {
	result *analyzer.Result
	last   *source.File
	// secrets has the places of the findings of secrets, by file.
	secrets map[string][]analyzer.Location
}

func sourcesOf(result *analyzer.Result) *sources {
	secrets := map[string][]analyzer.Location{}
	waived := convert(result.Waived, func(w analyzer.Waived) analyzer.Finding { return w.Finding })
	for _, finding := range slices.Concat(result.Findings, waived) {
		if finding.Rule == rules.HardcodedSecret {
			for _, step := range append(slices.Clip(finding.Flow), analyzer.Step{Location: finding.Location}) {
				secrets[step.File] = append(secrets[step.File], step.Location)
			}
		}
	}
	return &sources{result: result, secrets: secrets}
}

// holdsSecret reports whether a secret, or a part of one, was found on a line.
func (s *sources) holdsSecret(at analyzer.Location) bool {
	onLine := func(place analyzer.Location) bool { return place.Line <= at.Line && at.Line <= place.EndLine }
	// Past the limit on findings, any line may have a secret.
	return len(s.secrets[at.File]) >= check.MaxPerFile || slices.ContainsFunc(s.secrets[at.File], onLine)
}

// around returns the marked part of at's first line, and what stands to either side of it. A line with a secret is not shown.
func (s *sources) around(at analyzer.Location) (before, marked, after string, ok bool) {
	if s.holdsSecret(at) {
		return "", "", "", false
	}
	if s.last == nil || s.last.Name != at.File {
		raw, err := modules.Of(s.result).ReadFile(at.File)
		if err != nil {
			return "", "", "", false
		}
		s.last = source.NewFile(at.File, raw)
	}
	text, lines := s.last.Text, s.last.Lines()
	lineStart := lines.Offset(source.Position{Line: at.Line, Column: 1})
	lineEnd := lines.Offset(source.Position{Line: at.Line + 1, Column: 1})
	lineEnd = lineStart + len(strings.TrimRight(text[lineStart:lineEnd], source.EditorBreaks))
	start := min(lines.Offset(source.Position{Line: at.Line, Column: at.Column}), lineEnd)
	end := max(start, min(lines.Offset(source.Position{Line: at.EndLine, Column: at.EndColumn}), lineEnd))
	// The rule reads neither packages nor package.json.
	if secret.Find(text[max(lineStart, start-nearby):min(lineEnd, start+nearby)]) != nil {
		return "", "", "", false
	}
	return text[lineStart:start], text[start:end], text[end:lineEnd], lineEnd > lineStart
}

// excerpt is around, cut short and made printable.
func (s *sources) excerpt(at analyzer.Location) (before, marked, after string, ok bool) {
	before, marked, after, ok = s.around(at)
	if len(marked) > maxMarked {
		after = ""
	}
	printable := func(text string) string { return plaintext.Line(strings.ReplaceAll(text, "\t", "    ")) }
	return printable(tail(before, maxBefore)), printable(head(marked, maxMarked)), printable(head(after, maxAfter)), ok
}

func head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size] + "…"
}

func tail(text string, size int) string {
	if len(text) <= size {
		return text
	}
	start := len(text) - size
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return "…" + text[start:]
}
