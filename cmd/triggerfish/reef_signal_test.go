//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/triggerfish/triggerfish/internal/datadir/filelock"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// A run that a signal cannot kill is never killed between two writes. The lock holds it still for the signal.
func TestASignalDoesNotKillAnIndexer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	reeftest.Write(t, dir, map[string]string{"plugins/index/README": ""})
	unlock, err := filelock.TakeTemporary(t.Context(), filepath.Join(dir, "plugins", "index", ".lock"))
	reeftest.Must(t, err)
	defer unlock()
	for _, sent := range slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}, signal.Ignored) {
		index := exec.CommandContext(t.Context(), "triggerfish", "reef", "index", dir)
		index.Env = append(index.Environ(), "TRIGGERFISH_POLICY=", "TRIGGERFISH_DATA_DIR="+t.TempDir())
		pipe, err := index.StderrPipe()
		reeftest.Must(t, err)
		reeftest.Must(t, index.Start())
		stderr := bufio.NewReader(pipe)
		_, err = stderr.ReadString('\n')
		reeftest.Must(t, err)
		reeftest.Must(t, index.Process.Signal(sent))
		said, _ := io.ReadAll(stderr)
		if err := index.Wait(); err == nil || !strings.Contains(string(said), "the catalog is unchanged") {
			t.Errorf("%v: got %v and %q", sent, err, said)
		}
	}
}
