package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/rules"
	"github.com/triggerfish/triggerfish/scoring"
)

// githubWriter holds its lines until Close, since GitHub shows only a step's first ten annotations of each level.
type githubWriter struct {
	out     io.Writer
	options Options

	askingMore, failures, ofChangedPlugins, otherErrors, others, verdicts []string
}

func escapeMessage(text string) string { return strings.ReplaceAll(plaintext.Line(text), "%", "%25") }

func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeMessage(text))
}

// isError picks the findings that are the reason for a rejection.
func isError(result *analyzer.Result, rule rules.Rule) bool {
	return rule.Weight >= scoring.CriticalWeight || rule.Weight > 0 && result.Score >= scoring.Threshold
}

func levelOf(isError bool) string {
	if isError {
		return "error"
	}
	return "warning"
}

func annotation(level string, result *analyzer.Result, f analyzer.Finding) string {
	var line strings.Builder
	fmt.Fprintf(&line, "::%s file=%s,line=%d,endLine=%d,", level, escapeProperty(repositoryPath(result, f.File)), f.Line, f.EndLine)
	if f.Line == f.EndLine { // GitHub takes columns only within one line
		fmt.Fprintf(&line, "col=%d,endColumn=%d,", f.Column, f.EndColumn)
	}
	fmt.Fprintf(&line, "title=%s::%s%%0A%s", escapeProperty(withConfidence(f.Rule, f)), escapeMessage(f.Message), escapeMessage(f.Help))
	for _, step := range f.Flow {
		fmt.Fprintf(&line, "%%0A%s", escapeMessage(fmt.Sprintf("%s:%d: %s", step.File, step.Line, step.Message)))
	}
	return line.String()
}

func (w *githubWriter) Result(result *analyzer.Result) error {
	annotate := func(level string, f analyzer.Finding) {
		group := &w.others
		if len(result.Changes) > 0 {
			group = &w.ofChangedPlugins
		} else if level == "error" {
			group = &w.otherErrors
		}
		*group = append(*group, annotation(level, result, f))
	}
	held := rulesOf(result)
	for _, finding := range result.Findings {
		annotate(levelOf(isError(result, held[finding.Rule])), finding)
	}
	for _, change := range result.Changes {
		if change.AsksMore {
			w.askingMore = append(w.askingMore, annotation(levelOf(w.options.FailOnMore), result, changeAsFinding(change)))
		} else {
			annotate("notice", changeAsFinding(change))
		}
	}
	for _, problem := range result.Problems {
		annotate(levelOf(w.options.Strict), remarkAsFinding(problem))
	}
	for _, note := range result.Notes {
		annotate("notice", remarkAsFinding(note))
	}
	verdict, reason := summary(result, w.options)
	w.verdicts = append(w.verdicts, plaintext.Line(result.Path+": "+verdict+", "+reason))
	return nil
}

func (w *githubWriter) Failure(_ string, cause error) error {
	w.failures = append(w.failures, "::error title=triggerfish::"+escapeMessage(cause.Error()))
	return nil
}

func (w *githubWriter) Close() error {
	page := bufio.NewWriter(w.out)
	for _, line := range slices.Concat(w.askingMore, w.failures, w.ofChangedPlugins, w.otherErrors, w.others, w.verdicts) {
		fmt.Fprintln(page, line)
	}
	return page.Flush()
}

// maxSummaryBytes leaves room within the 1 MiB that GitHub allows a step.
const maxSummaryBytes = 900 << 10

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
		page += "There was no room for " + Count(w.omitted, "plugin") + ": see the log.\n\n"
	}
	if w.unchanged > 0 {
		page += Count(w.unchanged, "plugin") + " passed with nothing new.\n"
	}
	_, err := io.WriteString(w.out, page)
	return err
}
