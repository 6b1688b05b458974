package syntax

import (
	"strings"
	"testing"

	"github.com/go-sourcemap/sourcemap"
)

func TestMappingsAgreeWithALibrary(t *testing.T) {
	text := strings.Repeat("{\n  enum E { a, b }\n  let é: string = `😀\n\n${E.a}` + \"x\";\n"+strings.Repeat(" ", 3000)+"{ using é = f(é, 1e3); }\n}\n", 20)
	tree, err := Parse("a.ts", text)
	if err != nil {
		t.Fatal(err)
	}
	theirs, parseErr := sourcemap.Parse("", tree.SourceMap)
	if parseErr != nil {
		t.Fatal(parseErr)
	}
	ours := newMappings(tree.SourceMap)
	if len(ours.marks) < 10 {
		t.Fatalf("only %d marks", len(ours.marks))
	}
	for line, code := range strings.Split(strings.TrimSpace(tree.Code), "\n") {
		for column := range len(code) + 1 {
			_, _, wantLine, wantColumn, wantFound := theirs.Source(line+1, column)
			if got, found := ours.find(line, column); found != wantFound || found && (got.sourceLine+1 != wantLine || got.sourceColumn != wantColumn) {
				t.Fatalf("%d:%d: got %+v, want %d:%d", line, column, got, wantLine-1, wantColumn)
			}
		}
	}
}
