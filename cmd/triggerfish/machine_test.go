//go:build unix

package main

import (
	"maps"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// Twelve descriptors are enough to read a plugin, and too few to start a worker.
func TestAFailureOfTheMachineExitsWithTwoAndChangesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	reeftest.Plugin{}.Submit(t, dir+"/reef")
	source := reeftest.Plugin{}.Source()
	reeftest.Write(t, dir, map[string]string{"a/mod.ts": source, "b/mod.ts": source, "snippet.ts": "1;"})
	env := []string{"TRIGGERFISH_DATA_DIR=" + dir + "/data"}
	for _, command := range []string{"reef index reef", "plugin install weather --registry reef"} {
		if output, code := run(t, dir, env, "sh", "-c", "triggerfish "+command); code != 0 {
			t.Fatal(output)
		}
	}
	before := reeftest.Files(t, dir)
	for _, command := range []string{
		"plugin scan a b", "plugin publish a --out out", "reef index reef", "plugin install weather --registry reef",
		"plugin list", "plugin call a forecast", "plugin inline snippet.ts",
	} {
		output, code := run(t, dir, env, "sh", "-c", "ulimit -n 12 && exec triggerfish "+command)
		if code != 2 || !strings.Contains(output, "too many open files") || !maps.Equal(before, reeftest.Files(t, dir)) {
			t.Errorf("%s: exit status %d: %s", command, code, output)
		}
	}
}
