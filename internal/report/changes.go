package report

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/plaintext"
)

const (
	// asksMore is the ID of a change that does, where a format needs a rule.
	asksMore     = "asks-more"
	reviewAdvice = "Accept it only if the plugin needs it."
	// maxChangeText bounds each side of a change in GitHub's pages. Text and JSON have it whole.
	maxChangeText = 2000
	// maxSummaryBytes leaves room within the 1 MiB that GitHub allows a step.
	maxSummaryBytes = 900 << 10
)

// isDeleted reports whether the result stands for a plugin that only the base revision has.
func isDeleted(result *analyzer.Result) bool {
	return len(result.Changes) > 0 && result.Changes[0].Kind == "plugin" && result.Changes[0].To == ""
}

// Change says what changed, in words that may be a plugin's.
func Change(change analyzer.Change) string {
	from, to := change.From, change.To
	text := fmt.Sprintf("~ %s %s -> %s", change.Kind, from, to)
	if change.From == "" {
		text = fmt.Sprintf("+ %s %s", change.Kind, to)
	} else if change.To == "" {
		text = fmt.Sprintf("- %s %s", change.Kind, from)
	}
	if change.AsksMore {
		text += "  (asks for more)"
	}
	return text
}

func briefChange(change analyzer.Change) string {
	if max(len(change.From), len(change.To)) > maxChangeText {
		change.From, change.To = fromDifference(change.From, change.To)
	}
	return Change(change)
}

// fromDifference cuts two long texts so that the place where they part is shown.
func fromDifference(from, to string) (string, string) {
	const lead = 80
	same := 0
	for same < min(len(from), len(to)) && from[same] == to[same] {
		same++
	}
	if start := same - lead; start > 0 {
		for !utf8.RuneStart(from[start]) {
			start++
		}
		from, to = "…"+from[start:], "…"+to[start:]
	}
	return plaintext.Cut(from, maxChangeText), plaintext.Cut(to, maxChangeText)
}

func changeAsFinding(change analyzer.Change) analyzer.Finding {
	finding := analyzer.Finding{Rule: "change", Location: change.Location, Message: briefChange(change), Help: "It differs from the base revision."}
	if change.AsksMore {
		finding.Rule, finding.Help = asksMore, reviewAdvice
	}
	return finding
}

// summaryWriter writes a GitHub job summary. All of a plugin's text is in an HTML block, where Markdown,
// mentions and bare links mean nothing, and each character that could end the block or start markup is an entity.
type summaryWriter struct {
	out                io.Writer
	options            Options
	body               strings.Builder
	unchanged, omitted int
}

// NewSummaryWriter returns a Writer of the Markdown for $GITHUB_STEP_SUMMARY.
func NewSummaryWriter(out io.Writer, options Options) Writer {
	return &summaryWriter{out: out, options: options}
}

func (w *summaryWriter) block(lines []string) {
	var text strings.Builder
	for _, line := range lines {
		for _, r := range plaintext.Line(line) {
			if strings.ContainsRune("<>&\"'`[]|*\\", r) {
				fmt.Fprintf(&text, "&#%d;", r)
			} else {
				text.WriteRune(r)
			}
		}
		text.WriteByte('\n')
		if w.body.Len()+text.Len() > maxSummaryBytes {
			w.omitted++
			return
		}
	}
	w.body.WriteString("<pre>\n" + text.String() + "</pre>\n\n")
}

func (w *summaryWriter) Result(result *analyzer.Result) error {
	if len(result.Changes) == 0 && w.options.Passes(result) {
		w.unchanged++
		return nil
	}
	verdict, reason := summary(result, w.options)
	lines := []string{result.Path + ": " + verdict + ", " + reason}
	for _, change := range result.Changes {
		lines = append(lines, "  "+briefChange(change))
	}
	w.block(lines)
	return nil
}

func (w *summaryWriter) Failure(_ string, cause error) error {
	w.block([]string{cause.Error()})
	return nil
}

func (w *summaryWriter) Close() error {
	page := "\n## Triggerfish plugins\n\n" + w.body.String()
	if w.omitted > 0 {
		page += "There was no room for " + count(w.omitted, "plugin") + ": see the log.\n\n"
	}
	if w.unchanged > 0 {
		page += count(w.unchanged, "plugin") + " passed with nothing new.\n"
	}
	_, err := io.WriteString(w.out, page)
	return err
}
