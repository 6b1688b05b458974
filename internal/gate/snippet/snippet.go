// Package snippet scans TypeScript that is written for the inline SDK, and so is the body of a function.
package snippet

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/gate"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Plugin is the name by which a policy knows every snippet.
const Plugin = "inline"

// MaxBytes is the size of the largest snippet.
const MaxBytes = 16 << 20

// Decode returns the file of a snippet, which is UTF-8, or UTF-16 with a byte-order mark.
func Decode(name string, code []byte) (*source.File, error) {
	if len(code) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, MaxBytes>>20)
	}
	file := source.NewFile(name, code)
	if file.NotText() != nil {
		return nil, fmt.Errorf("%s is in an unknown encoding: save it as UTF-8", name)
	}
	return file, nil
}

// Scan scans a snippet as a mod.ts whose default export runs it, and whose lines Locate maps back.
func Scan(ctx context.Context, scanner *analyzer.Scanner, file *source.File) (*analyzer.Result, error) {
	body := file.Text
	if strings.HasPrefix(body, "#!") {
		body = "//" + body
	}
	module := "export default async function snippet(sdk) {\n" + body + "\n}\n"
	return gate.ScanMod(ctx, scanner, policy.Subject{Origin: policy.FromOperator, Snippet: file}, Plugin, []byte(module))
}

// Locate returns the map from a place in the module to that in the snippet.
func Locate(file *source.File) func(string, int) (string, int) {
	lastLine := strings.Count(strings.TrimRight(file.Text, "\r\n"), "\n") + 1
	return func(_ string, line int) (string, int) { return file.Name, min(max(line-1, 1), lastLine) }
}

// Verdict is what applies of a snippet's scan, in the snippet's own lines. It has no manifest, so it has no problems.
func Verdict(scan *analyzer.Result, file *source.File) *analyzer.Result {
	verdict, locate := *scan, Locate(file)
	verdict.Path, verdict.ScannedFiles = filepath.Dir(file.Name), []string{file.Name}
	verdict.Findings, verdict.Waived, verdict.Problems, verdict.Notes, verdict.Capabilities = nil, nil, nil, nil, nil
	move := func(at *analyzer.Location) {
		_, at.EndLine = locate(at.File, at.EndLine)
		at.File, at.Line = locate(at.File, at.Line)
	}
	for _, finding := range scan.Findings {
		move(&finding.Location)
		verdict.Findings = append(verdict.Findings, finding)
	}
	for _, waived := range scan.Waived {
		move(&waived.Location)
		verdict.Waived = append(verdict.Waived, waived)
	}
	return &verdict
}
