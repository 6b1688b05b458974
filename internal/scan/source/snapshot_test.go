package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/triggerfish/triggerfish/internal/machine"
)

// failing is a store whose files cannot be read.
type failing struct {
	memory
	code syscall.Errno
}

func (f failing) read(name string) ([]byte, error) {
	return nil, &fs.PathError{Op: "read", Path: name, Err: f.code}
}

func TestOnlyAnErrorAboutTheFileIsAFault(t *testing.T) {
	for code, isFault := range map[syscall.Errno]bool{
		syscall.EACCES: true, syscall.ELOOP: true, syscall.ENXIO: true,
		syscall.EIO: false, syscall.EMFILE: false, syscall.ENOMEM: false, syscall.ESTALE: false,
	} {
		snapshot := &Snapshot{store: failing{memory{Entry: nil}, code}, lookups: map[string]lookup{}}
		_, err := snapshot.File(Entry)
		if _, fault := errors.AsType[*Fault](err); fault != isFault || machine.Failed(snapshot.Err()) == isFault {
			t.Errorf("%v: got %v, and the snapshot has %v", code, err, snapshot.Err())
		}
	}
}

func TestListingCanBeCancelled(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, Entry), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := FromDisk(ctx, dir, ""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
