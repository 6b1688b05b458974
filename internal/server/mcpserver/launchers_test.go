package mcpserver

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"
)

// startBehind runs a shell in a shell, each with arguments on its command line, and returns the inner one's id.
func startBehind(t *testing.T, arguments string) (pid string) {
	outer := exec.Command("sh", "-c", `sh -c 'echo $$; read line' "$@"; true`, "sh", "triggerfish-tools", arguments)
	input, err := outer.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	output, err := outer.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := outer.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = input.Close(), outer.Wait() })
	if _, err := fmt.Fscan(output, &pid); err != nil {
		t.Fatal(err)
	}
	return pid
}

func TestLaunchersArePassedOver(t *testing.T) {
	for arguments, isLauncher := range map[string]bool{
		"plugin serve":                   true,
		`"plugin" 'serve' --offline`:     true,
		"plugin --log-format=json serve": true,
		"plugin server":                  false,
		"chat":                           false,
	} {
		pid := startBehind(t, arguments)
		want := pid
		if isLauncher {
			want = strconv.Itoa(os.Getpid())
		}
		if got, err := firstNonLauncher(pid); got != want || err != nil {
			t.Errorf("%s: the client is %q (%v), want %s", arguments, got, err, want)
		}
	}
}

func TestAnAncestorThatCannotBeSeenIsNotGuessed(t *testing.T) {
	ended := exec.Command("true")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	if client, err := firstNonLauncher(strconv.Itoa(ended.Process.Pid)); err == nil {
		t.Errorf("the client is %q", client)
	}
}
