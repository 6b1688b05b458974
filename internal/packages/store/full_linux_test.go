package store

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func TestAFailureToWriteIsTheMachines(t *testing.T) {
	dir := t.TempDir()
	reeftest.Write(t, dir, map[string]string{"file": ""})
	if err := Store(In(filepath.Join(dir, "file"))).Put(lib, genuine); !machine.Failed(err) {
		t.Errorf("with no directory: got %v", err)
	}
	var usual syscall.Rlimit
	reeftest.Must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	// A small file fails at the end, and a large one while it is added.
	for _, size := range []int{100, 1 << 20} {
		s := newStore(t)
		reeftest.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 50, Max: usual.Max}))
		err := s.Put(lib, func(add AddFile) error { return addText(add, "index.js", strings.Repeat("x", size)) })
		reeftest.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		if !machine.Failed(err) || len(reeftest.Files(t, string(s))) > 0 {
			t.Errorf("with no room for %d bytes: got %v", size, err)
		}
	}
}
