package flow_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/flow/flowtest"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func TestTheWorkedExampleIsTrue(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testtools.Root(), "docs", "architecture.md"))
	reeftest.Must(t, err)
	files := flowtest.Files{"mod.ts": regexp.MustCompile("(?s)```ts\n(.*?)```").FindStringSubmatch(string(page))[1]}
	result, rows := flowtest.Analyze(t, files),
		regexp.MustCompile("(?m)^   \\| `(\\w+)` \\| `(.*?)` \\|").FindAllStringSubmatch(string(page), -1)
	for _, row := range rows {
		if got := flowtest.Describe(result.Solution, flowtest.Cells(result, row[1])...); got != row[2] {
			t.Errorf("%s holds %s, not %s", row[1], got, row[2])
		}
	}
	var fired []string
	for _, found := range findingsOf(t, files) {
		fired = append(fired, found.rule)
	}
	if len(rows) == 0 || !slices.Equal(fired, []string{"secret-exfiltration", "undeclared-endpoint"}) {
		t.Errorf("%d rows, and the rules %q", len(rows), fired)
	}
}

func TestASealedResultRunsNoOperation(t *testing.T) {
	result := flowtest.Analyze(t, flowtest.Files{"mod.ts": `fetch("https://a.example");`})
	if len(result.Program.OwnCalls) != 1 || result.Program.OwnCalls[0].Heap() != nil {
		t.Error("a call still leads to the heap")
	}
}
