package report

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
	_ "github.com/triggerfish/triggerfish/internal/testtools/nopolicy"
)

func line(number int) analyzer.Location {
	return analyzer.Location{File: "mod.ts", Line: number, Column: 1, EndLine: number, EndColumn: 5}
}

func definiteFinding() analyzer.Finding {
	return analyzer.Finding{Rule: "eval", Location: line(3), Message: "eval() detected", Help: "Remove it.", Confidence: "definite"}
}

func possibleFinding() analyzer.Finding {
	finding := definiteFinding()
	finding.Confidence = "possible"
	finding.Message += `, assuming that the key is "eval"`
	finding.Flow = []analyzer.Step{{Location: line(2), Message: "the key is chosen here"}}
	return finding
}

func rejected(findings ...analyzer.Finding) *analyzer.Result {
	return &analyzer.Result{Path: "sample", Score: 3, Findings: findings}
}

func write(t *testing.T, format string, result *analyzer.Result) string {
	t.Helper()
	var out strings.Builder
	writer, err := NewWriter(format, &out, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := writer.Result(result); err != nil {
		t.Fatal(err)
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func decode(t *testing.T, text string, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got:\n%v\nwant:\n%v", got, want)
	}
}

func TestTextMarksOnlyAPossibleFinding(t *testing.T) {
	expect(t, write(t, "text", rejected(definiteFinding(), possibleFinding())), `sample/mod.ts:3:1: critical: eval() detected [eval]
     = help: Remove it.

sample/mod.ts:3:1: critical (possible): eval() detected, assuming that the key is "eval" [eval]
     = flow: sample/mod.ts:2:1: the key is chosen here
     = help: Remove it.

sample: rejected, score 3 = eval 3 (one critical finding rejects)
`)
}

func TestGitHubMarksOnlyAPossibleFinding(t *testing.T) {
	const start = "::error file=sample/mod.ts,line=3,endLine=3,col=1,endColumn=5,title="
	expect(t, strings.Split(write(t, "github", rejected(definiteFinding(), possibleFinding())), "\n")[:2], []string{
		start + "eval::eval() detected%0ARemove it.",
		start + `eval (possible)::eval() detected, assuming that the key is "eval"%0ARemove it.%0Amod.ts:2: the key is chosen here`,
	})
}

func TestJSONHasConfidence(t *testing.T) {
	type finding struct{ Confidence, Message string }
	var got struct{ Findings []finding }
	decode(t, write(t, "json", rejected(definiteFinding(), possibleFinding())), &got)
	expect(t, got.Findings, []finding{{"definite", "eval() detected"}, {"possible", possibleFinding().Message}})
}

func TestWarningsPutThePlaceBeforeTheAssumption(t *testing.T) {
	quoting, unexplained := definiteFinding(), possibleFinding()
	quoting.Message, unexplained.Message = `"go, assuming so" detected`, "eval() detected"
	var got struct{ Warnings []string }
	decode(t, write(t, "json", rejected(definiteFinding(), possibleFinding(), quoting, unexplained)), &got)
	expect(t, got.Warnings, []string{
		"eval() detected in mod.ts:3",
		`eval() detected in mod.ts:3, assuming that the key is "eval"`,
		`"go, assuming so" detected in mod.ts:3`,
		"eval() detected in mod.ts:3",
	})
}

type sarifResult struct{ Properties, PartialFingerprints map[string]string }

func sarifResults(t *testing.T, result *analyzer.Result) []sarifResult {
	t.Helper()
	var log struct {
		Runs []struct{ Results []sarifResult }
	}
	decode(t, write(t, "sarif", result), &log)
	return log.Runs[0].Results
}

func TestSARIFHasConfidenceOnFindingsOnly(t *testing.T) {
	result := rejected(definiteFinding(), possibleFinding())
	result.Problems = []analyzer.Remark{{ID: "export-missing", Location: line(1), Message: "no manifest"}}
	var got []map[string]string
	for _, entry := range sarifResults(t, result) {
		got = append(got, entry.Properties)
	}
	expect(t, got, []map[string]string{{"confidence": "definite"}, {"confidence": "possible"}, nil})
}

// An alert that was dismissed must stay so when the scan grows more or less sure of it.
func TestFingerprintIgnoresConfidence(t *testing.T) {
	for _, finding := range []analyzer.Finding{definiteFinding(), possibleFinding()} {
		got := sarifResults(t, rejected(finding))[0].PartialFingerprints
		expect(t, got, map[string]string{"triggerfish/v1": "68c7dd8431b1ca3b6c59af3772bd2d35:1"})
	}
}

func TestFixesCrowdNoFindingOutOfABrief(t *testing.T) {
	finding := definiteFinding()
	finding.Fixes = []analyzer.Fix{{Edits: []analyzer.Edit{{Location: line(3), Text: strings.Repeat("x", 2500)}}}}
	brief := Brief(rejected(finding, finding, finding, finding, finding)).(jsonResult)
	expect(t, convert(brief.Findings, func(f jsonFinding) int { return len(f.Fixes) }), []int{1, 1, 0, 0, 0})
	expect(t, brief.Omitted, map[string]int{"fixes": 3})
}
