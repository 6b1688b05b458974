package atomicfile_test

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/triggerfish/triggerfish/internal/datadir/atomicfile"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func TestFilesThatCannotAllBeWrittenAreLeftAsTheyWere(t *testing.T) {
	for _, impossible := range []string{"folder", "old/below"} {
		dir, before := t.TempDir(), map[string]string{"old": "old", "folder/file": ""}
		reeftest.Write(t, dir, before)
		file := func(name string) atomicfile.File {
			return atomicfile.File{Path: filepath.Join(dir, name), Data: []byte("new")}
		}
		err := atomicfile.WriteTogether(file("old"), file("new"), file(impossible))
		if got := reeftest.Files(t, dir); err == nil || !maps.Equal(got, before) {
			t.Errorf("%s: got %v and %q", impossible, err, got)
		}
	}
}
