package advisory

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

var evil = Advisory{Release: Release{"evil", "1.0.0"}, Malware: true}

func TestADamagedMemoryAccusesNoOtherPackage(t *testing.T) {
	memory := Memory(filepath.Join(t.TempDir(), "cache", "packages"))
	reeftest.Must(t, memory.Update([]Release{evil.Release}, []Advisory{evil}))
	text, err := os.ReadFile(memory.path(evil.Release))
	reeftest.Must(t, err)
	reeftest.Must(t, os.WriteFile(memory.path(evil.Release), bytes.Replace(text, []byte("1.0.0"), []byte("1.0.1"), 1), 0o666))
	if known, err := memory.Malware(); len(known) > 0 || err != nil {
		t.Errorf("got %v, %v", known, err)
	}
	reeftest.Must(t, memory.Update([]Release{evil.Release}, []Advisory{evil}))
	if known, err := memory.Malware(); known[evil.Release] != evil {
		t.Errorf("after the next audit: got %v, %v", known, err)
	}
}

func TestMalwareThatCannotBeRememberedIsAFailure(t *testing.T) {
	dir := t.TempDir()
	reeftest.Write(t, dir, map[string]string{"cache": "a file in the way"})
	memory := Memory(filepath.Join(dir, "cache", "packages"))
	if err := memory.Update([]Release{evil.Release}, []Advisory{evil}); !machine.Failed(err) {
		t.Errorf("got %v", err)
	}
}
