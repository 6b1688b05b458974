package analyzer_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
	_ "github.com/triggerfish/triggerfish/internal/testtools/nopolicy"
)

type files = map[string]string

const (
	manifestLine = `export const manifest = { name: "sample", version: "1.0.0", description: "D", classification: "PUBLIC", trust: ` +
		`"sandboxed", declaredEndpoints: ["api.example"] };` + "\n"
	toolsLine    = `export const toolDefinitions = [{ name: "t", description: "T", parameters: {} }];` + "\n"
	executorLine = "export const createExecutor = () => () => null;\n"
)

func scan(t testing.TB, content files) *analyzer.Result {
	t.Helper()
	raw := map[string][]byte{}
	for name, text := range content {
		raw[name] = []byte(text)
	}
	result, err := analyzer.New(analyzer.Options{}).ScanFiles(t.Context(), "sample", raw)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func describe[T any](list []T, one func(T) string) (lines []string) {
	for _, item := range list {
		lines = append(lines, one(item))
	}
	return lines
}

func findingsOf(result *analyzer.Result) []string {
	return describe(result.Findings, func(f analyzer.Finding) string {
		return fmt.Sprintf("%s:%d:%d-%d %s", f.File, f.Line, f.Column, f.EndColumn, f.Message)
	})
}

func expect(t *testing.T, name string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", name, got, want)
	}
}
