package treecache

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func keep(t *testing.T, cache Cache, name, text string) (Entry, *syntax.Tree) {
	t.Helper()
	tree, err := syntax.Parse(name, text)
	if err != nil {
		t.Fatal(err)
	}
	entry := cache.For(source.NewFile(name, []byte(text)))
	entry.Write(tree)
	return entry, tree
}

func TestATreeIsFoundByItsTextAndItsExtension(t *testing.T) {
	cache := Cache(t.TempDir())
	_, tree := keep(t, cache, "a/index.js", "f<T>(x)")
	cases := map[[2]string]*syntax.Tree{{"b/other.js", "f<T>(x)"}: tree, {"a/index.ts", "f<T>(x)"}: nil, {"a/index.js", "f<T>(y)"}: nil}
	for file, want := range cases {
		if got := cache.For(source.NewFile(file[0], []byte(file[1]))).Read(); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v", file, got)
		}
	}
}

func TestADamagedEntryIsNone(t *testing.T) {
	cache := Cache(t.TempDir())
	entry, tree := keep(t, cache, "a.js", "eval(x)")
	other, _ := keep(t, cache, "a.js", "safe(x)")
	content, err := os.ReadFile(string(entry))
	reeftest.Must(t, err)
	moved, err := os.ReadFile(string(other))
	reeftest.Must(t, err)
	damaged := [][]byte{moved, make([]byte, len(content)), append(slices.Clone(content), 0)}
	for i := range content {
		flipped := slices.Clone(content)
		flipped[i] ^= 1 << (i % 8)
		damaged = append(damaged, flipped, content[:i])
	}
	for _, bytes := range damaged {
		reeftest.Must(t, os.WriteFile(string(entry), bytes, 0o666))
		if entry.Read() != nil {
			t.Fatalf("%q was read", bytes)
		}
	}
	entry.Write(tree)
	if !reflect.DeepEqual(entry.Read(), tree) {
		t.Error("it was not mended")
	}
}

func TestACacheThatCannotBeWrittenKeepsNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	reeftest.Write(t, ".", map[string]string{"file": ""})
	for _, cache := range []Cache{"", "file"} {
		if entry, _ := keep(t, cache, "a.js", "x"); entry.Read() != nil {
			t.Errorf("%q kept a tree", cache)
		}
	}
}

func TestANewVersionRemovesOnlyStaleOnes(t *testing.T) {
	dir := t.TempDir()
	reeftest.Write(t, filepath.Join(dir, Folder), map[string]string{"stale/entry": "", "recent/entry": ""})
	reeftest.Must(t, os.Chtimes(filepath.Join(dir, Folder, "stale"), time.Time{}, time.Now().Add(-staleAfter-time.Hour)))
	keep(t, Cache(dir), "a.js", "x")
	left, _ := filepath.Glob(filepath.Join(dir, Folder, "*"))
	if want := []string{filepath.Join(dir, Folder, syntax.Version()), filepath.Join(dir, Folder, "recent")}; !slices.Equal(left, want) {
		t.Errorf("got %q", left)
	}
}
