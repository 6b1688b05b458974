package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

const stubbornPlugin = `
export const manifest = {
  name: "stubborn", version: "1.0.0", description: "Will not stop.", classification: "PUBLIC", declaredEndpoints: [],
};
export const toolDefinitions = [{ name: "spin", description: "Loops.", parameters: {} }];
export const createExecutor = (context) => () => {
  Deno.addSignalListener("SIGTERM", () => {});
  context.log.info("spinning");
  for (;;);
};`

const callStubborn = `{"jsonrpc":"2.0","id":1,"method":"initialize",` +
	`"params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"plugin_stubborn_spin"}}
`

func TestNoDenoOutlivesTheServer(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(server *os.Process, stdin io.Closer) error{
		"killed":     func(server *os.Process, _ io.Closer) error { return server.Kill() },
		"terminated": func(server *os.Process, _ io.Closer) error { return server.Signal(syscall.SIGTERM) },
		"hung up on": func(_ *os.Process, stdin io.Closer) error { return stdin.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			data := t.TempDir()
			check(os.MkdirAll(filepath.Join(data, "plugins", "stubborn"), 0o700))
			check(os.WriteFile(filepath.Join(data, "plugins", "stubborn", "mod.ts"), []byte(stubbornPlugin), 0o600))
			check(os.WriteFile(filepath.Join(data, "triggerfish.yaml"), []byte("plugins: {stubborn: {enabled: true, host: {timeout: 1h}}}"), 0o600))
			server := exec.CommandContext(t.Context(), "triggerfish", "plugin", "serve")
			server.Env = append(os.Environ(), "TRIGGERFISH_DENO="+testtools.Deno(t), "TRIGGERFISH_DATA_DIR="+data, "TMPDIR="+t.TempDir())
			stdin, err := server.StdinPipe()
			check(err)
			stderr, err := server.StderrPipe()
			check(err)
			check(server.Start())
			_, err = io.WriteString(stdin, callStubborn)
			check(err)

			awaitCall(t, stderr)
			pid := denoOf(t, server.Process)
			if !isRunning(pid) {
				t.Fatal("the plugin is not running")
			}
			check(end(server.Process, stdin))
			if err := server.Wait(); err != nil && name != "killed" {
				t.Errorf("the server ended with %v", err)
			}
			for deadline := time.Now().Add(time.Minute); isRunning(pid); time.Sleep(10 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("Deno is still running, as process %s", pid)
				}
			}
		})
	}
}

func awaitCall(t *testing.T, log io.Reader) {
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), "text=spinning") {
			return
		}
		if strings.Contains(lines.Text(), "level=ERROR") {
			t.Fatal(lines.Text())
		}
	}
	t.Fatal("the plugin was not called")
}

// denoOf returns the process that runs the plugin, which is not told its own number.
func denoOf(t *testing.T, server *os.Process) string {
	statuses, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range statuses {
		status, _ := os.ReadFile(path)
		program, _ := os.Readlink(filepath.Dir(path) + "/exe")
		if filepath.Base(program) == "deno" && strings.Contains(string(status), fmt.Sprintf("PPid:\t%d\n", server.Pid)) {
			return filepath.Base(filepath.Dir(path))
		}
	}
	t.Fatal("the server has no Deno")
	return ""
}

// isRunning is false for a zombie, which nobody may reap in a container.
func isRunning(pid string) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%s/status", pid))
	return err == nil && !strings.Contains(string(status), "zombie")
}

func TestAnUnreadStderrStallsNothing(t *testing.T) {
	t.Parallel()
	const flood = `for (let i = 0; i < 1000; i++) console.log("x".repeat(1000)); return "printed";`
	data := t.TempDir()
	reeftest.Write(t, data, map[string]string{
		"triggerfish.yaml":        "plugins: {stubborn: {enabled: true}}",
		"plugins/stubborn/mod.ts": strings.Replace(stubbornPlugin, "for (;;);", flood, 1),
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	server := exec.CommandContext(ctx, "triggerfish", "plugin", "serve")
	server.Env = append(os.Environ(), "TRIGGERFISH_DENO="+testtools.Deno(t), "TRIGGERFISH_DATA_DIR="+data)
	stdin, stdinErr := server.StdinPipe()
	stdout, stdoutErr := server.StdoutPipe()
	_, stderrErr := server.StderrPipe()
	reeftest.Must(t, errors.Join(stdinErr, stdoutErr, stderrErr, server.Start()))
	_, err := io.WriteString(stdin, callStubborn)
	reeftest.Must(t, err)
	for lines := bufio.NewScanner(stdout); !strings.Contains(lines.Text(), "printed"); {
		if !lines.Scan() {
			t.Fatal("the call got no answer")
		}
	}
	reeftest.Must(t, errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait()))
}
