package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/reef/reeftest"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/rules"
	"github.com/triggerfish/triggerfish/scoring"
)

func readDoc(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(testtools.Root(), name))
	reeftest.Must(t, err)
	return string(text)
}

// expectGenerated compares a checked-in file with what it is generated from.
func expectGenerated(t *testing.T, name, want string) {
	if *update {
		reeftest.Write(t, testtools.Root(), map[string]string{name: want})
	}
	if readDoc(t, name) != want {
		t.Errorf("%s is out of date: run `go test ./cmd/triggerfish -update`, and review the change", name)
	}
}

func TestDocumentedCommandsPrintWhatIsShown(t *testing.T) {
	for _, page := range []string{"README.md", "docs/scanning.md", "docs/policy.md"} {
		scratch := t.TempDir()
		reeftest.Must(t, os.CopyFS(filepath.Join(scratch, "testdata"), os.DirFS(filepath.Join(testtools.Root(), "testdata"))))
		repository{t, scratch}.git("init")
		repository{t, scratch}.commit(nil)
		env := []string{"TRIGGERFISH_DENO=" + testtools.Deno(t), "TRIGGERFISH_DATA_DIR=" + t.TempDir()}
		blocks := regexp.MustCompile("(?ms)^```console(\n.*?)\n```").FindAllStringSubmatch(readDoc(t, page), -1)
		if len(blocks) == 0 {
			t.Errorf("%s shows no commands", page)
		}
		for _, block := range blocks {
			for _, shown := range strings.Split(block[1], "\n$ ")[1:] {
				command, want, _ := strings.Cut(shown, "\n")
				dir := scratch
				if strings.HasPrefix(command, "go ") {
					dir = testtools.Root()
				}
				if got, _ := run(t, dir, env, "bash", "-c", command); strings.TrimSpace(got) != strings.TrimSpace(want) {
					t.Errorf("%s: %s now prints\n%s", page, command, got)
				}
			}
		}
	}
}

func TestTheManualsPolicyIsValid(t *testing.T) {
	dir := t.TempDir()
	reeftest.Write(t, dir, map[string]string{"policy.yaml": regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(readDoc(t, "docs/policy.md"))[1]})
	if output, code := run(t, dir, nil, "triggerfish", "plugin", "rules", "--policy", "policy.yaml"); code != 0 || !strings.Contains(output, "code-name") {
		t.Errorf("exit %d\n%s", code, output)
	}
}

func TestRulesPageIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Rules\n\n<!-- Generated from rules/ by `go test ./cmd/triggerfish -update`. -->\n\n" +
		"A rule fires on whatever resolves to its API, however that is spelled, and not on a look-alike.\n" +
		"[Scanning](scanning.md#the-verdict) says how the weights add up. `triggerfish plugin rules ID` prints one rule.\n" +
		"[A policy](policy.md) can change weights, and adds the rule `policy` and any of its own.\n\n" +
		"| rule | weight | finds |\n|---|---|---|\n")
	for _, rule := range rules.All() {
		fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %d | %s |\n", rule.ID, rule.Weight, rule.Summary)
	}
	for _, rule := range rules.All() {
		fmt.Fprintf(&page, "\n## %s\n\n%s. Category `%s`, %s, weight %d.\n\n**Fires on:** %s\n\n**Reason:** %s\n\n**Remedy:** %s\n\n",
			rule.ID, rule.Summary, rule.Category, scoring.Severity(rule.Weight), rule.Weight, rule.FiresOn, rule.Reason, rule.Remedy)
		fmt.Fprintf(&page, "Before:\n\n```ts\n%s\n```\n\nAfter:\n\n```ts\n%s\n```\n", rule.Before, rule.After)
	}
	expectGenerated(t, "docs/rules.md", page.String())
}
