package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

var lib = lockfile.Pin{Registry: lockfile.NPM, Name: "lib", Version: "1.0.0", Integrity: sha256Of("A")}

// sha256Of is a well-formed digest that repeats one base64 letter.
func sha256Of(letter string) string { return "sha256-" + strings.Repeat(letter, 42) + "A=" }

func newStore(t *testing.T) Store { return Store(In(t.TempDir())) }

func addText(add AddFile, name, text string) error {
	return add(name, int64(len(text)), strings.NewReader(text))
}

func genuine(add AddFile) error { return addText(add, "index.js", "genuine") }

func read(s Store, pin lockfile.Pin, name string) (string, error) {
	archive, err := s.Open(pin)
	if err != nil {
		return "", err
	}
	defer archive.Close()
	content, err := archive.Read(name)
	return string(content), err
}

// wantRefusal also checks that nothing is left behind.
func wantRefusal(t *testing.T, cause string, fill func(AddFile) error) {
	t.Helper()
	s := newStore(t)
	err := s.Put(lib, fill)
	reeftest.WantError(t, err, cause)
	if machine.Failed(err) {
		t.Errorf("%v is said to be the machine's failure", err)
	}
	for name := range reeftest.Files(t, string(s)) {
		t.Errorf("%s was left", name)
	}
}

func TestWhatIsPutCanBeOpened(t *testing.T) {
	s := newStore(t)
	if _, err := s.Open(lib); !errors.Is(err, fs.ErrNotExist) || s.Has(lib) {
		t.Fatalf("an empty store: Open gave %v, and Has %t", err, s.Has(lib))
	}
	reeftest.Must(t, s.Put(lib, func(add AddFile) error {
		return errors.Join(addText(add, "index.js", "replaced"), addText(add, "lib/天気.js", ""), genuine(add))
	}))
	archive, err := s.Open(lib)
	reeftest.Must(t, err)
	defer archive.Close()
	for name, want := range map[string]string{"index.js": "genuine", "lib/天気.js": ""} {
		got, err := archive.Read(name)
		if size, found := archive.Size(name); err != nil || string(got) != want || !found || size != int64(len(want)) {
			t.Errorf("%s: got %q, %v, and the size %d, %t", name, got, err, size, found)
		}
	}
	if _, found := archive.Size("lib"); found || !s.Has(lib) {
		t.Errorf("a directory has a size: %t; the store has the package: %t", found, s.Has(lib))
	}
}

func TestAPathThatLeavesThePackageIsRefused(t *testing.T) {
	for _, name := range []string{"../out", "lib/../../out", "/out", `..\out`, ""} {
		wantRefusal(t, fmt.Sprintf("the path %q, which leaves", name), func(add AddFile) error { return addText(add, name, "") })
	}
}

func TestTheSizeLimitCountsAllFiles(t *testing.T) {
	// A size is checked before the content is read, so an empty reader tells which sizes pass.
	for size, cause := range map[int64]string{MaxBytes - 1: io.EOF.Error(), MaxBytes: "it unpacks to more than 256 MiB"} {
		wantRefusal(t, cause, func(add AddFile) error {
			return errors.Join(addText(add, "small", "1"), add("large", size, strings.NewReader("")))
		})
	}
}

func TestTheFileLimit(t *testing.T) {
	wantRefusal(t, "it has more than 100000 files", func(add AddFile) error {
		for i := range MaxFiles {
			reeftest.Must(t, addText(add, fmt.Sprint(i), ""))
		}
		return genuine(add)
	})
}

func TestAnyDamageIsFound(t *testing.T) {
	s, other := newStore(t), lib
	other.Name = "other"
	reeftest.Must(t, errors.Join(s.Put(lib, genuine), s.Put(other, genuine)))
	sound, err := os.ReadFile(s.path(lib))
	reeftest.Must(t, err)
	moved, err := os.ReadFile(s.path(other))
	reeftest.Must(t, err)
	damaged := [][]byte{moved, make([]byte, len(sound)), append(slices.Clone(sound), 0)}
	for i := range sound {
		damaged = append(damaged, sound[:i])
		for bit := range 8 {
			flipped := slices.Clone(sound)
			flipped[i] ^= 1 << bit
			damaged = append(damaged, flipped)
		}
	}
	for _, entry := range damaged {
		reeftest.Must(t, os.WriteFile(s.path(lib), entry, 0o666))
		if _, err := s.Open(lib); !errors.Is(err, ErrDamaged) || !machine.Failed(err) || s.Has(lib) {
			t.Fatalf("%q: got %v", entry, err)
		}
	}
	reeftest.Must(t, s.Put(lib, genuine))
	if got, err := read(s, lib, "index.js"); got != "genuine" {
		t.Errorf("once it is put again: got %q, %v", got, err)
	}
}

// The entry is as the release bf1433b wrote it.
func TestAnEntryOfTheLastReleaseOpensUnlessItIsDamaged(t *testing.T) {
	s := newStore(t)
	reeftest.Must(t, s.Put(lib, genuine))
	sound, err := os.ReadFile(filepath.Join("testdata", "unsealed.zip"))
	reeftest.Must(t, errors.Join(err, os.WriteFile(s.path(lib), sound, 0o666)))
	if got, err := read(s, lib, "index.js"); got != "genuine" {
		t.Errorf("got %q, %v", got, err)
	}
	var rootless bytes.Buffer
	reeftest.Must(t, errors.Join(writeZip(&rootless, genuine), os.WriteFile(s.path(lib), rootless.Bytes(), 0o666)))
	if s.Has(lib) {
		t.Error("an entry that has lost its package.json is taken for whole")
	}
	for i := range 8 * len(sound) {
		flipped := slices.Clone(sound)
		flipped[i/8] ^= 1 << (i % 8)
		reeftest.Must(t, os.WriteFile(s.path(lib), flipped, 0o666))
		if _, err := s.Open(lib); !errors.Is(err, ErrDamaged) {
			t.Fatalf("with bit %d flipped: got %v", i, err)
		}
	}
}

func TestOnePackageCannotPassForAnother(t *testing.T) {
	s := newStore(t)
	reeftest.Must(t, s.Put(lib, genuine))
	for _, other := range []lockfile.Pin{
		{Registry: lib.Registry, Name: "other", Version: lib.Version, Integrity: lib.Integrity},
		{Registry: lib.Registry, Name: lib.Name, Version: "1.0.1", Integrity: lib.Integrity},
		{Registry: lib.Registry, Name: lib.Name, Version: lib.Version, Integrity: sha256Of("B")},
		{Registry: lockfile.JSR, Name: lib.Name, Version: lib.Version, Integrity: strings.Repeat("0", 64)}, // the same digest, in hex
	} {
		if _, err := s.Open(other); !errors.Is(err, fs.ErrNotExist) || s.Has(other) {
			t.Errorf("%#v: Open gave %v, and Has %t", other, err, s.Has(other))
		}
	}
}

func TestAFailedFillStoresNothing(t *testing.T) {
	cutOff := func(add AddFile) error { return errors.Join(addText(add, "index.js", "half"), errors.New("cut off")) }
	wantRefusal(t, "cut off", cutOff)

	s := newStore(t)
	reeftest.Must(t, s.Put(lib, genuine))
	reeftest.WantError(t, s.Put(lib, cutOff), "cut off")
	if got, err := read(s, lib, "index.js"); got != "genuine" {
		t.Errorf("the earlier entry now gives %q, %v", got, err)
	}
}

func TestTheDataDirectoryIsMadeForItsOwnerAlone(t *testing.T) {
	dataDir := filepath.Join(t.TempDir(), "data")
	reeftest.Must(t, Store(In(dataDir)).Put(lib, genuine))
	info, err := os.Stat(dataDir)
	reeftest.Must(t, err)
	if mode := info.Mode().Perm(); mode != 0o700 {
		t.Errorf("its mode is %o", mode)
	}
}
