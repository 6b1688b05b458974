package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func TestTheManualLeadsFromInitToPublish(t *testing.T) {
	t.Parallel()
	dir, deno := t.TempDir(), testtools.Deno(t)
	env := []string{"PATH=" + filepath.Dir(deno) + string(os.PathListSeparator) + os.Getenv("PATH"), "TRIGGERFISH_DENO=" + deno,
		"DENO_DIR=" + t.TempDir(), "DENO_NO_UPDATE_CHECK=1", "NO_COLOR=1"}
	journey, _, _ := strings.Cut(readDoc(t, "docs/writing-plugins.md"), "\n## Exports")
	var printed string
	// A block of TypeScript is the file that the text before it names last.
	for _, block := range regexp.MustCompile("(?s)(?:`([\\w/.]+)`:\n\n```ts|```sh)\n(.*?)```").FindAllStringSubmatch(journey, -1) {
		if block[1] != "" {
			reeftest.Write(t, dir, map[string]string{block[1]: block[2]})
			continue
		}
		output, code := run(t, dir, env, "bash", "-ec", block[2])
		if printed += output; code != 0 {
			t.Fatalf("exit %d:\n%s", code, printed)
		}
	}
	for _, want := range []string{"Hello, Ada!", "ok | 1 passed", "weather: passed, score 0", "Wrote weather@1.0.0"} {
		if !strings.Contains(printed, want) || strings.Contains(printed, "note:") {
			t.Errorf("want %q and no note in:\n%s", want, printed)
		}
	}
}

func TestAPluginWithTestsIsServed(t *testing.T) {
	t.Parallel()
	runMCPClient(t, "tested.mjs", "TRIGGERFISH_DENO="+testtools.Deno(t))
}
