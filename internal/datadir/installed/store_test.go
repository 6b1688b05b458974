package installed

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

const victimVariable = "INSTALLED_TEST_VICTIM"

// TestMain lets a test start this binary as an install that stops after some step, and kill it there.
func TestMain(m *testing.M) {
	if orders := os.Getenv(victimVariable); orders != "" {
		if err := installPartly(orders); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(1)
	}
	m.Run()
}

func installPartly(orders string) error {
	var dataDir string
	var steps int
	var canExchange bool
	if _, err := fmt.Sscanf(orders, "%q %d %t", &dataDir, &steps, &canExchange); err != nil {
		return err
	}
	store, err := Lock(context.Background(), dataDir)
	if err != nil {
		return err
	}
	defer func() { _ = store.Close() }()
	if !canExchange {
		store.exchange = func(_, _ string) error { return errors.ErrUnsupported }
	}
	for _, do := range store.putSteps(version("new"))[:steps] {
		if err := do(); err != nil {
			return err
		}
	}
	fmt.Println("stopped")
	_, err = io.ReadAll(os.Stdin)
	return err
}

func killAfter(t *testing.T, dataDir string, steps int, canExchange bool) {
	t.Helper()
	victim := exec.Command(os.Args[0])
	victim.Env = append(os.Environ(), fmt.Sprintf("%s=%q %d %t", victimVariable, dataDir, steps, canExchange))
	victim.Stderr = os.Stderr
	_, err := victim.StdinPipe()
	reeftest.Must(t, err)
	stdout, err := victim.StdoutPipe()
	reeftest.Must(t, err)
	reeftest.Must(t, victim.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	reeftest.Must(t, errors.Join(err, victim.Process.Kill()))
	reeftest.WantError(t, victim.Wait(), "killed")
}

// version is a plugin whose mod.ts is its version's name.
func version(name string) (Record, []byte) {
	return Record{PluginName: "weather", Version: name, ContentHash: plugin.Checksum([]byte(name)), Source: SourceReef}, []byte(name)
}

func locked(t *testing.T, dataDir string, do func(*Store) error) {
	t.Helper()
	store, err := Lock(t.Context(), dataDir)
	reeftest.Must(t, err)
	reeftest.Must(t, errors.Join(do(store), store.Close()))
}

// wholeVersion returns the version that a loader would find, or "none".
func wholeVersion(t *testing.T, dataDir string) string {
	t.Helper()
	mods, err := filepath.Glob(filepath.Join(Root(dataDir), "*", "mod.ts"))
	reeftest.Must(t, err)
	dir := Dir(dataDir, "weather")
	if len(mods) == 0 && !exists(dir) {
		return "none"
	}
	record, err := ReadRecord(dir)
	modTS := reeftest.Files(t, dir)["mod.ts"]
	if err != nil || len(mods) != 1 || record == nil || !record.Matches([]byte(modTS)) || record.Version != modTS {
		t.Fatalf("not one whole version: %v (%v)", reeftest.Files(t, Root(dataDir)), err)
	}
	return record.Version
}

func TestKilledAtEveryStep(t *testing.T) {
	for _, before := range []string{"none", "old"} {
		for _, canExchange := range []bool{true, false} {
			t.Run(fmt.Sprintf("over %s, exchange %t", before, canExchange), func(t *testing.T) {
				var outcomes []string
				for steps := range len(new(Store).putSteps(version("new"))) + 1 {
					dataDir := t.TempDir()
					if before == "old" {
						locked(t, dataDir, func(s *Store) error { return s.Put(version("old")) })
					}
					killAfter(t, dataDir, steps, canExchange)
					atOnce := wholeVersion(t, dataDir)

					locked(t, dataDir, func(*Store) error { return nil })
					tidied := wholeVersion(t, dataDir)
					if atOnce != tidied && (canExchange || atOnce != "none") {
						t.Errorf("killed after %d steps: found %s, and after tidying %s", steps, atOnce, tidied)
					}
					if exists(filepath.Join(Root(dataDir), ".staging")) {
						t.Errorf("killed after %d steps: the staging area was not cleared", steps)
					}
					outcomes = append(outcomes, tidied)
				}
				if !slices.Equal(slices.Compact(slices.Clone(outcomes)), []string{before, "new"}) {
					t.Errorf("outcomes by step are %v, want %s and then new", outcomes, before)
				}
			})
		}
	}
}

func TestFailedPutKeepsTheOldVersion(t *testing.T) {
	dataDir := t.TempDir()
	locked(t, dataDir, func(s *Store) error {
		reeftest.Must(t, s.Put(version("old")))
		s.exchange = func(_, _ string) error { return errors.New("disk on fire") }
		reeftest.WantError(t, s.Put(version("new")), "disk on fire")
		return nil
	})
	if got, files := wholeVersion(t, dataDir), reeftest.Files(t, Root(dataDir)); got != "old" || len(files) != 2 {
		t.Errorf("found %s, in %v", got, files)
	}
}

func TestLinksAreReplacedNotFollowed(t *testing.T) {
	for name, change := range map[string]func(*Store) error{
		"put":    func(s *Store) error { return s.Put(version("new")) },
		"remove": func(s *Store) error { return s.Remove("weather") },
	} {
		dataDir, checkout := t.TempDir(), t.TempDir()
		reeftest.Write(t, checkout, map[string]string{"mod.ts": "mine"})
		reeftest.Must(t, os.Mkdir(Root(dataDir), 0o777))
		reeftest.Must(t, os.Symlink(checkout, Dir(dataDir, "weather")))
		locked(t, dataDir, change)
		if files := reeftest.Files(t, checkout); len(files) != 1 || files["mod.ts"] != "mine" {
			t.Errorf("%s changed the link's target to %v", name, files)
		}
		if _, err := os.Readlink(Dir(dataDir, "weather")); err == nil {
			t.Errorf("%s left the link", name)
		}
	}
}

func TestLockWaitsForItsHolder(t *testing.T) {
	dataDir := t.TempDir()
	locked(t, dataDir, func(*Store) error {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		defer cancel()
		if _, err := Lock(ctx, dataDir); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a second Lock gave %v", err)
		}
		return nil
	})
}

func TestReadRecord(t *testing.T) {
	dir := t.TempDir()
	if record, err := ReadRecord(dir); record != nil || err != nil {
		t.Errorf("without a file: %v, %v", record, err)
	}
	reeftest.Write(t, dir, map[string]string{RecordFile: "\uFEFF{\r\n\"contentHash\": \"" + reeftest.Checksum("a") + "\", \"later\": 1}"})
	record, err := ReadRecord(dir)
	reeftest.Must(t, err)
	if !record.Matches([]byte("a")) || record.Matches([]byte("b")) {
		t.Errorf("%+v matches the wrong content", record)
	}
	for text, want := range map[string]string{"{}": "has no contentHash", "{\n\n,": "invalid JSON on line 3",
		`{"version": 1}`: `expected a string in "version"`} {
		reeftest.Write(t, dir, map[string]string{RecordFile: text})
		_, err := ReadRecord(dir)
		reeftest.WantError(t, err, want)
	}
}
