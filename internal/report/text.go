package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/scoring"
)

// The SGR parameters of the styles.
const (
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	blue   = "1;34"
	cyan   = "1;36"
)

// Text writes one result as a compiler would.
func Text(out io.Writer, result *analyzer.Result, color bool) error {
	return (&textWriter{out: out, options: Options{Color: color}}).Result(result)
}

type textWriter struct {
	out     io.Writer
	options Options
	// The counts of plugins by outcome.
	passed, failed, unscanned int
	lastWasLong               bool
}

// page is the text of one result.
type page struct {
	strings.Builder
	result  *analyzer.Result
	color   bool
	sources sources
}

func (p *page) paint(style, text string) string {
	if !p.color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (w *textWriter) Result(result *analyzer.Result) error {
	p := &page{result: result, color: w.options.Color, sources: sources{result: result}}
	held := rulesOf(result)
	for _, finding := range result.Findings {
		weight := held[finding.Rule].Weight
		style := yellow
		if weight >= scoring.CriticalWeight {
			style = red
		}
		p.diagnostic(style, withConfidence(scoring.Severity(weight), finding), finding)
	}
	for _, problem := range result.Problems {
		p.diagnostic(yellow, "problem", remarkAsFinding(problem))
	}
	for _, note := range result.Notes {
		p.diagnostic(cyan, "note", remarkAsFinding(note))
	}
	for _, waived := range result.Waived {
		fmt.Fprintf(p, "%s: %s: %s\n", p.paint(bold, p.place(waived.Location)), p.paint(cyan, "waived"),
			plaintext.Line(fmt.Sprintf("%s [%s]: %s", waived.Message, waived.Rule, waived.Reason)))
	}
	if len(result.Capabilities) > 0 {
		fmt.Fprintln(p, plaintext.Line(result.Path+" uses:"))
		_ = Capabilities(p, result.Capabilities) // writing to memory
	}
	if len(result.Packages) > 0 {
		fmt.Fprintln(p, plaintext.Line(result.Path+" loads "+count(len(result.Packages), "package")+":"))
		for _, loaded := range result.Packages {
			fmt.Fprintln(p, plaintext.Line("  "+Package(loaded)))
		}
	}
	if len(result.Changes) > 0 && !isDeleted(result) {
		fmt.Fprintln(p, plaintext.Line(result.Path+" changes:"))
		for _, change := range result.Changes {
			fmt.Fprintln(p, plaintext.Line("  "+Change(change)))
		}
	}
	isLong := p.Len() > 0
	style := green
	if w.options.Passes(result) {
		w.passed++
	} else {
		w.failed++
		style = red
	}
	verdict, reason := summary(result, w.options)
	fmt.Fprintf(p, "%s%s, %s\n", p.paint(bold, plaintext.Line(result.Path+": ")), p.paint(style, verdict), reason)
	text := p.String()
	if w.passed+w.failed > 1 && (isLong || w.lastWasLong) {
		text = "\n" + text
	}
	w.lastWasLong = isLong
	// Two pieces that are each harmless could meet to form the marker.
	_, err := io.WriteString(w.out, strings.ReplaceAll(text, "##[", plaintext.Line("##[")))
	return err
}

// maxHosts keeps a package's line short. The JSON has them all.
const maxHosts = 3

// Package sums up a package in one line.
func Package(loaded analyzer.Package) string {
	var parts []string
	add := func(label string, items []string) {
		if len(items) > 0 {
			parts = append(parts, label+strings.Join(items, ", "))
		}
	}
	add("uses ", convert(loaded.Uses, func(use analyzer.PackageUse) string { return fmt.Sprintf("%s (%d)", use.Rule, use.Count) }))
	hosts := loaded.Hosts
	if len(hosts) > maxHosts {
		hosts = append(hosts[:maxHosts:maxHosts], fmt.Sprintf("and %d more", len(hosts)-maxHosts))
	}
	add("may request ", hosts)
	add("has install scripts: ", loaded.InstallScripts)
	return strings.TrimSpace(loaded.Name + "@" + loaded.Version + "  " + strings.Join(parts, "; "))
}

func remarkAsFinding(remark analyzer.Remark) analyzer.Finding {
	return analyzer.Finding{Rule: remark.ID, Location: remark.Location, Message: remark.Message, Help: remark.Help}
}

func (p *page) place(at analyzer.Location) string {
	return plaintext.Line(fmt.Sprintf("%s:%d:%d", pathOf(p.result, at.File), at.Line, at.Column))
}

func (p *page) diagnostic(style, label string, finding analyzer.Finding) {
	fmt.Fprintf(p, "%s: %s: %s [%s]\n", p.paint(bold, p.place(finding.Location)), p.paint(style, label), plaintext.Line(finding.Message), finding.Rule)
	gutter := strings.Repeat(" ", max(len(fmt.Sprint(finding.Line)), 3)+1)
	if excerpt, ok := p.sources.excerpt(finding.Location); ok && finding.Rule != "export-missing" {
		fmt.Fprintf(p, "%s %s\n", p.paint(blue, fmt.Sprintf("%*d |", len(gutter), finding.Line)), excerpt.text)
		fmt.Fprintf(p, "%s %s%s\n", p.paint(blue, gutter+" |"), strings.Repeat(" ", excerpt.indent), p.paint(style, strings.Repeat("^", excerpt.width)))
	}
	for _, step := range finding.Flow {
		fmt.Fprintf(p, "%s %s: %s\n", p.paint(blue, gutter+" = flow:"), p.place(step.Location), plaintext.Line(step.Message))
	}
	fmt.Fprintf(p, "%s %s\n\n", p.paint(blue, gutter+" = help:"), plaintext.Line(finding.Help))
}

// summary returns the verdict, and what is behind it.
func summary(result *analyzer.Result, options Options) (verdict, reason string) {
	if isDeleted(result) {
		return "deleted", "nothing to scan"
	}
	verdict, reason = arithmetic(result, options)
	if options.failsOnMore(result) {
		reason += "; it asks for more"
		if verdict == "passed" {
			verdict = "failed --fail-on-more"
		}
	}
	if len(result.Waived) > 0 {
		reason += "; " + count(len(result.Waived), "finding") + " waived"
	}
	if len(result.IgnoredFiles) > 0 {
		reason += "; " + count(len(result.IgnoredFiles), "file") + " ignored"
	}
	if result.Policy != "" {
		reason += "; policy " + plaintext.Line(result.Policy)
	}
	return verdict, reason
}

func arithmetic(result *analyzer.Result, options Options) (verdict, reason string) {
	var terms []string
	critical := false
	for _, rule := range result.Rules() {
		if slices.ContainsFunc(result.Findings, func(f analyzer.Finding) bool { return f.Rule == rule.ID }) {
			terms = append(terms, fmt.Sprintf("%s %d", rule.ID, rule.Weight))
			critical = critical || rule.Weight >= scoring.CriticalWeight
		}
	}
	verdict, reason = "passed", fmt.Sprintf("score %d", result.Score)
	if len(terms) > 0 {
		reason += " = " + strings.Join(terms, " + ")
	}
	switch {
	case critical:
		return "rejected", reason + " (one critical finding rejects)"
	case !result.OK:
		return "rejected", reason + fmt.Sprintf(" (%d or more rejects)", scoring.Threshold)
	case len(result.Problems) > 0:
		if options.Strict {
			verdict = "failed --strict"
		}
		reason += "; it cannot be loaded, with " + count(len(result.Problems), "problem")
	}
	return verdict, reason
}

func count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprint(number, " ", noun)
}

// Failure only counts: the command has said why on stderr.
func (w *textWriter) Failure(string, error) error {
	w.unscanned++
	return nil
}

func (w *textWriter) Close() error {
	scanned := w.passed + w.failed
	if scanned == 0 || scanned+w.unscanned == 1 {
		return nil
	}
	line := fmt.Sprintf("\n%s: %d passed, %d did not", count(scanned, "plugin"), w.passed, w.failed)
	if w.unscanned > 0 {
		line += "; " + count(w.unscanned, "path") + " could not be scanned"
	}
	_, err := fmt.Fprintln(w.out, line)
	return err
}

// Capabilities writes one indented line for each capability.
func Capabilities(out io.Writer, capabilities []analyzer.Capability) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, capability := range capabilities {
		name := plaintext.Line(capability.Name)
		switch {
		case name == "":
			name = "(chosen at run time)"
		case capability.Kind == "host" && capability.Declared:
			name += " (declared)"
		case capability.Kind == "host":
			name += " (undeclared)"
		}
		fmt.Fprintf(table, "  %s\t%s\t%s:%d\n", capability.Kind, name, plaintext.Line(capability.File), capability.Line)
	}
	return table.Flush()
}
