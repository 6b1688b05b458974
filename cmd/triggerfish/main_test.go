package main

import (
	"os/exec"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the real main on PATH under both its names, for scripts and for tests that start it themselves.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"triggerfish": main, "triggerfish-tools": main})
}

// exits is the script command `exits CODE ARG...`, which runs triggerfish and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("triggerfish", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v", err)
	}
}

// run returns the output and exit code of a command, started in dir with more in its environment.
func run(t *testing.T, dir string, env []string, command ...string) (output string, code int) {
	t.Helper()
	process := exec.CommandContext(t.Context(), command[0], command[1:]...)
	process.Dir = dir
	// The policy of whoever runs the tests stays out of them.
	process.Env = slices.Concat(process.Environ(), []string{"TRIGGERFISH_POLICY=", "TRIGGERFISH_DATA_DIR=" + t.TempDir()}, env)
	combined, err := process.CombinedOutput()
	if process.ProcessState == nil {
		t.Fatal(err)
	}
	return string(combined), process.ProcessState.ExitCode()
}
