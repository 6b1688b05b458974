package policy

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

var added = Waiver{Target: Target{Rule: "atob", Plugin: "jwt", File: "mod.ts"}, Reason: "Read"}

const (
	newEntry = "{plugin: jwt, rule: atob, file: mod.ts, reason: Read}"
	oldEntry = "{plugin: a, rule: eval, reason: b}"
)

func TestAWaiverIsAddedAndTheRestIsKept(t *testing.T) {
	for before, want := range map[string]string{
		"":                                      "waivers:\n  - NEW\n",
		"# only a comment":                      "# only a comment\nwaivers:\n  - NEW\n",
		"---\n":                                 "---\nwaivers:\n  - NEW\n",
		"packages:   strict  # why\n\n":         "packages:   strict  # why\n\nwaivers:\n  - NEW\n",
		"  packages: strict\n":                  "  packages: strict\n  waivers:\n    - NEW\n",
		"waivers: [] # none yet\n\nrules: []\n": "waivers: # none yet\n  - NEW\n\nrules: []\n",
		"waivers:\n\n# rules\nrules: []\n":      "waivers:\n  - NEW\n\n# rules\nrules: []\n",
		"waivers:\n- OLD # ok\n\n# r\nrules:\n": "waivers:\n- OLD # ok\n- NEW\n\n# r\nrules:\n",
		"waivers:\n    # first\n    - OLD":      "waivers:\n    # first\n    - OLD\n    - NEW\n",
		"\uFEFF# é\r\nwaivers:\r\n  - OLD\r\n":  "\uFEFF# é\r\nwaivers:\r\n  - OLD\r\n  - NEW\r\n",
		"# top\nwaivers: [OLD] # side\n":        "# top\nwaivers: [NEW, OLD] # side\n",
		`{"packages": "strict"}`:                "{waivers: [NEW], \"packages\": \"strict\"}\n",
		`{"waivers": []}`:                       "{\"waivers\": [NEW]}\n",
		"# top\npackages: strict\n...\n":        "# top\npackages: strict\nwaivers:\n  - NEW\n...\n",
		"waivers:\n- plugin: a\n  rule: eval\n  reason: |\n    See\n    #12\n": "waivers:\n- plugin: a\n  rule: eval\n" +
			"  reason: |\n    See\n    #12\n- NEW\n",
	} {
		dir, fill := t.TempDir(), strings.NewReplacer("NEW", newEntry, "OLD", oldEntry).Replace
		reeftest.Write(t, dir, map[string]string{"policy.yaml": fill(before)})
		reeftest.Must(t, AddWaivers(t.Context(), filepath.Join(dir, "policy.yaml"), []Waiver{added}))
		if got := reeftest.Files(t, dir); len(got) != 1 || got["policy.yaml"] != fill(want) {
			t.Errorf("%q became %q", before, got)
		}
	}
}

// A plugin chooses its files' names.
func TestAnyTextStaysOneValue(t *testing.T) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")
	words := rapid.SampledFrom([]string{"}", "\n- {", ", ", ": ", "#", `"`, "'", `\`, "null", "~", "no", "1e3",
		"&a", "!b", "\u2028", "\u0085", "\x1b", "\u202e", "天", "😀", "a"})
	text := rapid.Map(rapid.SliceOfN(words, 0, 5), func(parts []string) string { return strings.Join(parts, "") })
	before := mustParse(t, everything)
	rapid.Check(t, func(t *rapid.T) {
		waiver := added
		waiver.File, waiver.Reason = text.Draw(t, "file")+words.Draw(t, "end")+".ts", strings.TrimSpace(text.Draw(t, "reason")+".")
		after, err := withEntries(before, everything, []Waiver{waiver})
		if err != nil || strings.Count(after, "\n") != strings.Count(everything, "\n")+1 || strings.ContainsAny(after, "\x1b\u202e") {
			t.Fatalf("%v\n%s", err, after)
		}
	})
}

func TestALinkAndPermissionsAreKept(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file.yaml"), filepath.Join(dir, "link.yaml")
	reeftest.Must(t, os.WriteFile(file, nil, 0o640))
	reeftest.Must(t, os.Symlink("file.yaml", link))
	reeftest.Must(t, AddWaivers(t.Context(), link, []Waiver{added}))
	if info, _ := os.Lstat(file); info.Mode() != 0o640 || info.Size() == 0 {
		t.Errorf("the file has the mode %s and %d bytes", info.Mode(), info.Size())
	}
}

func TestWaiversAddedAtOnceAreAllKept(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "new", "policy.yaml"), filepath.Join(t.TempDir(), "link.yaml")
	reeftest.Must(t, os.Symlink(path, link))
	// The link leads nowhere at first. In the second round, two writers bring each waiver.
	for round, names := range [][]string{{path}, {path, link}} {
		var group errgroup.Group
		for i := range 12 * len(names) {
			waiver := added
			waiver.File = fmt.Sprint(round, "-", i/len(names), ".ts")
			group.Go(func() error { return AddWaivers(t.Context(), names[i%len(names)], []Waiver{waiver}) })
		}
		reeftest.Must(t, group.Wait())
	}
	if p, err := Load(path, ""); err != nil || len(p.waivers) != 24 || len(reeftest.Files(t, dir)) != 1 {
		t.Errorf("%v: %q", err, reeftest.Files(t, dir))
	}
}
