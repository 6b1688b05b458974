package rules_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/packages/packagetest"
	"github.com/triggerfish/triggerfish/internal/packages/store"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// sample is one plugin of a fixture.
type sample struct {
	name  string
	files map[string][]byte
}

var (
	rawCharacter = regexp.MustCompile(`⟦[0-9A-F]+⟧`)
	wantComment  = regexp.MustCompile(`// want ([a-z0-9 ?~-]+)$`)
)

// A fixture is a txtar archive. A section "NAME/FILE" is a file of the sample
// NAME. In a section "NAME.each", every line is a mod.ts of its own, after the
// lines that start with "+ ", and is named NAME/LINE by its line in the fixture.
// ⟦200B⟧ stands for that raw character, and ⟦CROWD⟧ for more objects than a cell keeps apart.
// An empty package-lock.json pins each package in the sample's node_modules, of which evil is known to be malware.
//
// A line states its findings as "// want RULE…". "RULE?" asks for a possible
// finding, and a plain RULE takes either confidence. "~RULE" is a
// package's first use of it, which is in its tally whether or not it counts.
func parseFixture(text []byte) (samples []sample) {
	archive := txtar.Parse(text)
	number := bytes.Count(archive.Comment, []byte("\n"))
	for _, section := range archive.Files {
		number++
		if name, file, ok := strings.Cut(section.Name, "/"); ok {
			at := slices.IndexFunc(samples, func(s sample) bool { return s.name == name })
			if at < 0 {
				at, samples = len(samples), append(samples, sample{name, map[string][]byte{}})
			}
			samples[at].files[file] = withRawCharacters(string(section.Data))
			number += bytes.Count(section.Data, []byte("\n"))
			continue
		}
		prelude := ""
		for line := range strings.Lines(string(section.Data)) {
			number++
			if shared, ok := strings.CutPrefix(line, "+ "); ok {
				prelude += shared
			} else if line = strings.TrimSuffix(line, "\n"); line != "" {
				name := fmt.Sprintf("%s/%d", strings.TrimSuffix(section.Name, ".each"), number)
				samples = append(samples, sample{name, map[string][]byte{"mod.ts": withRawCharacters(prelude + line)}})
			}
		}
	}
	return samples
}

func withRawCharacters(text string) []byte {
	text = strings.ReplaceAll(text, "⟦CROWD⟧", strings.Repeat("{}, ", 600))
	return []byte(rawCharacter.ReplaceAllStringFunc(text, func(marker string) string {
		code, _ := strconv.ParseUint(strings.Trim(marker, "⟦⟧"), 16, 21)
		return string(rune(code))
	}))
}

func readFixture(t *testing.T, path string) []sample {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", path))
	if err != nil {
		t.Fatal(err)
	}
	return parseFixture(text)
}

// fixturePaths lists every file under testdata, relative to it.
func fixturePaths(t *testing.T) (paths []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS("testdata"), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	return paths
}

// eachFixture makes every sample a subtest, so that -run 'TestFixtures$/^eval$/global/^2$' picks one line.
func eachFixture(t *testing.T, test func(*testing.T, sample)) {
	eachFixtureWhere(t, func(sample) bool { return true }, test)
}

func eachFixtureWhere(t *testing.T, applies func(sample) bool, test func(*testing.T, sample)) {
	for _, path := range fixturePaths(t) {
		samples := slices.DeleteFunc(readFixture(t, path), func(s sample) bool { return !applies(s) })
		if len(samples) == 0 {
			continue
		}
		t.Run(strings.TrimSuffix(path, ".txtar"), func(t *testing.T) {
			t.Parallel()
			for _, s := range samples {
				t.Run(s.name, func(t *testing.T) { test(t, s) })
			}
		})
	}
}

// wanted returns the sample's labels, each as "FILE:LINE RULE".
func (s sample) wanted() (labels []string) {
	for name, text := range s.files {
		for i, line := range strings.Split(string(text), "\n") {
			if match := wantComment.FindStringSubmatch(line); match != nil {
				for rule := range strings.FieldsSeq(match[1]) {
					labels = append(labels, fmt.Sprintf("%s:%d %s", name, i+1, rule))
				}
			}
		}
	}
	slices.Sort(labels)
	return labels
}

func (s sample) wants(rule string) bool {
	return slices.ContainsFunc(s.wanted(), func(label string) bool { return strings.HasSuffix(strings.TrimSuffix(label, "?"), " "+rule) })
}

// labelsOf writes findings as labels. A possible one gets its "?" only where want asks for it.
func labelsOf(findings []analyzer.Finding, want []string) (labels []string) {
	possible := map[string]bool{}
	for _, finding := range findings {
		label := fmt.Sprintf("%s:%d %s", finding.File, finding.Line, finding.Rule)
		possible[label] = possible[label] || finding.Confidence == "possible"
	}
	for label, isPossible := range possible {
		if isPossible && slices.Contains(want, label+"?") {
			label += "?"
		}
		labels = append(labels, label)
	}
	slices.Sort(labels)
	return labels
}

func expectFindings(t *testing.T, files map[string][]byte, want []string) {
	t.Helper()
	result := scan(t, files)
	got := labelsOf(result.Findings, want)
	for _, loaded := range result.Packages {
		for _, use := range loaded.Uses {
			got = append(got, fmt.Sprintf("%s:%d ~%s", use.File, use.Line, use.Rule))
		}
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		text := strings.TrimSpace(string(files["mod.ts"]))
		t.Errorf("got %q, want %q\n\t%s", got, want, text[strings.LastIndexByte(text, '\n')+1:])
	}
}

func TestSamplesAreNamedByTheirLine(t *testing.T) {
	var got []string
	for _, s := range parseFixture([]byte("About.\n\n-- a/mod.ts --\n1\n\n-- a/b.ts --\n-- b.each --\n+ 2\n3\n\n⟦34⟧\n")) {
		got = append(got, fmt.Sprintf("%s %s", s.name, s.files))
	}
	if want := []string{"a map[b.ts: mod.ts:1\n\n]", "b/9 map[mod.ts:2\n3]", "b/11 map[mod.ts:2\n4]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLabelsAskForConfidence(t *testing.T) {
	for _, c := range []struct {
		label, confidences string
		agrees             bool
	}{
		{"eval", "definite", true},
		{"eval", "possible", true},
		{"eval?", "possible", true},
		{"eval?", "possible definite", true},
		{"eval?", "definite", false},
		{"eval?", "", false},
		{"atob?", "possible", false},
	} {
		var findings []analyzer.Finding
		for confidence := range strings.FieldsSeq(c.confidences) {
			findings = append(findings, analyzer.Finding{Rule: "eval", Location: analyzer.Location{File: "mod.ts", Line: 1}, Confidence: confidence})
		}
		want := sample{files: map[string][]byte{"mod.ts": []byte("f(); // want " + c.label)}}.wanted()
		if got := labelsOf(findings, want); slices.Equal(got, want) != c.agrees {
			t.Errorf("%+v: got %q for %q", c, got, want)
		}
	}
}

// pinned returns the files with a lockfile for their node_modules, and a store that has those packages.
func pinned(t *testing.T, files map[string][]byte) (map[string][]byte, string) {
	files, locked, kept := maps.Clone(files), map[string]any{}, store.In(t.TempDir())
	for name := range maps.Clone(files) {
		if inside, isInstalled := strings.CutPrefix(name, "node_modules/"); isInstalled {
			owner, _, _ := strings.Cut(inside, "/")
			files["node_modules/"+owner+"/package.json"] = fmt.Appendf(nil, `{"name": %q, "version": "1.0.0"}`, owner)
		}
	}
	for name := range files {
		dir, isPackage := strings.CutSuffix(name, "/package.json")
		if !isPackage {
			continue
		}
		pin := lockfile.Pin{Registry: lockfile.NPM, Name: path.Base(dir), Version: "1.0.0", Integrity: "sha512-" + strings.Repeat("A", 86) + "=="}
		locked[dir] = map[string]string{"version": pin.Version, "integrity": pin.Integrity}
		reeftest.Must(t, store.Store(kept).Put(pin, func(add store.AddFile) (err error) {
			for name, content := range files {
				if inside, isInside := strings.CutPrefix(name, dir+"/"); isInside {
					err = errors.Join(err, add(inside, int64(len(content)), bytes.NewReader(content)))
				}
			}
			return err
		}))
	}
	packagetest.KnowMalware(t, kept)
	files["package-lock.json"], _ = json.Marshal(map[string]any{"lockfileVersion": 3, "packages": locked})
	return files, kept
}

func pinsPackages(files map[string][]byte) bool {
	lock, found := files["package-lock.json"]
	return found && !bytes.Contains(lock, []byte("{"))
}
