package oracle_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/internal/testtools"
)

// exploration is what testdata/explore.ts reports.
type exploration struct {
	Builtins, Explored, Calls int
	Programs                  []string
}

// explore calls up to limit built-ins, and returns a program for each place where X seemed to come out.
func explore(t *testing.T, seed uint64, limit int) (found exploration) {
	t.Helper()
	if err := runDeno(t, &found, filepath.Join("testdata", "explore.ts"), strconv.FormatUint(seed, 10), strconv.Itoa(limit)); err != nil {
		t.Fatal(err)
	}
	return found
}

// confirm runs the programs, and returns those that left X in got.
func confirm(t *testing.T, programs []string) (flows []string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	for batch := range slices.Chunk(programs, 1000) {
		flows = append(flows, confirmBatch(t, filepath.Join(dir, "programs.ts"), batch)...)
	}
	return flows
}

func confirmBatch(t *testing.T, path string, batch []string) (flows []string) {
	t.Helper()
	var module strings.Builder
	module.WriteString(`import { confirm } from "./confirm.ts"; import { main } from "./harness.ts"; await main(() => confirm([`)
	for _, program := range batch {
		fmt.Fprintf(&module, "async (X) => { %s return [got]; },\n", program)
	}
	module.WriteString("]));\n")
	if err := os.WriteFile(path, []byte(module.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	var confirmed []int
	switch err := runDeno(t, &confirmed, path); {
	case err == nil:
	case !strings.Contains(err.Error(), "SyntaxError"):
		t.Fatal(err)
	case len(batch) == 1:
		t.Logf("Deno cannot load %s", batch[0])
	default: // one program that Deno cannot load spoils its batch
		return append(confirmBatch(t, path, batch[:len(batch)/2]), confirmBatch(t, path, batch[len(batch)/2:])...)
	}
	for _, i := range confirmed {
		flows = append(flows, batch[i])
	}
	return flows
}

// runDeno runs a script with no permissions, and decodes the last line that it prints.
func runDeno(t *testing.T, answer any, script ...string) error {
	t.Helper()
	ctx := t.Context()
	if deadline, ok := t.Deadline(); ok {
		// End Deno first: a test that times out leaves its children running.
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-time.Second))
		defer cancel()
	}
	args := []string{"run", "--quiet", "--no-prompt", "--no-config", "--no-remote", "--no-npm"}
	deno := exec.CommandContext(ctx, testtools.Deno(t), append(args, script...)...)
	deno.Env = append(os.Environ(), "DENO_DIR="+t.TempDir(), "DENO_NO_UPDATE_CHECK=1", "NO_COLOR=1")
	var stderr bytes.Buffer
	deno.Stderr = &stderr
	out, err := deno.Output()
	if err == nil {
		err = json.Unmarshal(out[bytes.LastIndexByte(out, '\n')+1:], answer)
	}
	if err != nil {
		return fmt.Errorf("deno run %s: %w\n%s", script[0], err, stderr.Bytes()[max(0, stderr.Len()-4000):])
	}
	return nil
}
