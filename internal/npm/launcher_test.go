// Package npm_test runs the npm package's launcher, with Node in the place of the binary. .ci/adoption runs it with the real one.
package npm_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// launch returns the launcher, installed beside a platform's package whose binary runs script.
func launch(t *testing.T, script string) *exec.Cmd {
	dir := t.TempDir()
	platform := must(exec.Command("node", "-e", "process.stdout.write(`${process.platform}-${process.arch}`)").Output())
	node := must(exec.Command("node", "-e", "process.stdout.write(process.execPath)").Output())
	bin := filepath.Join(dir, "@triggerfish-tools", string(platform), "bin")
	if err := os.MkdirAll(bin, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(string(node), filepath.Join(bin, "triggerfish-tools")); err != nil {
		t.Fatal(err)
	}
	launcher := exec.CommandContext(t.Context(), "node", "launcher.cjs", "-e", script, "two words")
	launcher.Env = append(launcher.Environ(), "NODE_PATH="+dir)
	return launcher
}

func TestTheBinaryGetsItsNameArgumentsAndStreams(t *testing.T) {
	launcher := launch(t, "console.error([process.argv0, process.argv[1], fs.readFileSync(0)].join()); process.exit(7)")
	launcher.Stdin = strings.NewReader("input")
	output, _ := launcher.CombinedOutput()
	if string(output) != "triggerfish-tools,two words,input\n" || launcher.ProcessState.ExitCode() != 7 {
		t.Errorf("%s\n%s", launcher.ProcessState, output)
	}
}

func TestSignalsGoToTheBinaryAndComeBack(t *testing.T) {
	for name, c := range map[string]struct {
		signal        syscall.Signal
		script, state string
	}{
		"handled":   {syscall.SIGINT, "process.on('SIGINT', () => process.exit(5))", "exit status 5"},
		"unhandled": {syscall.SIGTERM, "", "signal: terminated"},
		"one that Node ignores": {syscall.SIGHUP,
			"process.on('SIGHUP', () => { process.on('SIGPIPE', Date).off('SIGPIPE', Date).kill(process.pid, 'SIGPIPE') })", "exit status 141"},
	} {
		launcher := launch(t, c.script+"; setTimeout(() => {}, 60_000); console.log('ready')")
		output := bufio.NewReader(must(launcher.StdoutPipe()))
		if err := launcher.Start(); err != nil {
			t.Fatal(err)
		}
		must(output.ReadString('\n'))
		if err := launcher.Process.Signal(c.signal); err != nil {
			t.Fatal(err)
		}
		if _ = launcher.Wait(); launcher.ProcessState.String() != c.state {
			t.Errorf("%s: %s, want %s", name, launcher.ProcessState, c.state)
		}
	}
}

func TestAMissingPlatformPackageIsNamed(t *testing.T) {
	launcher := exec.Command("node", "launcher.cjs")
	output, _ := launcher.CombinedOutput()
	if !strings.HasPrefix(string(output), "triggerfish-tools: the package @triggerfish-tools/") || launcher.ProcessState.ExitCode() != 2 {
		t.Errorf("%s\n%s", launcher.ProcessState, output)
	}
}
