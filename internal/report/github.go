package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/rules"
	"github.com/triggerfish/triggerfish/scoring"
)

type githubWriter struct {
	out     io.Writer
	options Options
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

func (w githubWriter) Result(result *analyzer.Result) error {
	var page strings.Builder
	annotate := func(level string, f analyzer.Finding) {
		fmt.Fprintf(&page, "::%s file=%s,line=%d,endLine=%d,", level, escapeProperty(repositoryPath(result, f.File)), f.Line, f.EndLine)
		if f.Line == f.EndLine { // GitHub takes columns only within one line
			fmt.Fprintf(&page, "col=%d,endColumn=%d,", f.Column, f.EndColumn)
		}
		fmt.Fprintf(&page, "title=%s::%s%%0A%s", escapeProperty(withConfidence(f.Rule, f)), escapeMessage(f.Message), escapeMessage(f.Help))
		for _, step := range f.Flow {
			fmt.Fprintf(&page, "%%0A%s", escapeMessage(fmt.Sprintf("%s:%d: %s", step.File, step.Line, step.Message)))
		}
		page.WriteByte('\n')
	}
	held := rulesOf(result)
	for _, finding := range result.Findings {
		annotate(levelOf(isError(result, held[finding.Rule])), finding)
	}
	for _, change := range result.Changes {
		level := "notice"
		if change.AsksMore {
			level = levelOf(w.options.FailOnMore)
		}
		annotate(level, changeAsFinding(change))
	}
	for _, problem := range result.Problems {
		annotate(levelOf(w.options.Strict), remarkAsFinding(problem))
	}
	for _, note := range result.Notes {
		annotate("notice", remarkAsFinding(note))
	}
	verdict, reason := summary(result, w.options)
	fmt.Fprintln(&page, plaintext.Line(result.Path+": "+verdict+", "+reason))
	_, err := io.WriteString(w.out, page.String())
	return err
}

func (w githubWriter) Failure(_ string, cause error) error {
	_, err := fmt.Fprintf(w.out, "::error title=triggerfish::%s\n", escapeMessage(cause.Error()))
	return err
}

func (githubWriter) Close() error { return nil }
