package rules_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	_ "github.com/triggerfish/triggerfish/internal/testtools/nopolicy"
	"github.com/triggerfish/triggerfish/rules"
)

func scan(t *testing.T, files map[string][]byte) *analyzer.Result {
	t.Helper()
	var options analyzer.Options
	if pinsPackages(files) {
		files, options.Store = pinned(t, files)
	}
	result, err := analyzer.New(options).ScanFiles(t.Context(), "sample", files)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func firedRules(result *analyzer.Result) (ids []string) {
	for _, finding := range result.Findings {
		ids = append(ids, finding.Rule)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func TestEveryRuleHasAFixture(t *testing.T) {
	for _, rule := range rules.All() {
		t.Run(rule.ID, func(t *testing.T) {
			samples := readFixture(t, rule.ID+".txtar")
			if !slices.ContainsFunc(samples, func(s sample) bool { return s.wants(rule.ID) }) {
				t.Error("no sample fires the rule")
			}
			if !slices.ContainsFunc(samples, func(s sample) bool { return !s.wants(rule.ID) }) {
				t.Error("no sample is a harmless twin")
			}
		})
	}
}

func TestNoFixtureIsStray(t *testing.T) {
	for _, file := range fixturePaths(t) {
		name, isArchive := strings.CutSuffix(file, ".txtar")
		if _, isRule := rules.Lookup(name); !isArchive || !isRule && path.Dir(name) != "language" && path.Dir(name) != "blame" {
			t.Errorf("testdata/%s is not RULE.txtar, language/TOPIC.txtar or blame/TOPIC.txtar", file)
		}
	}
}

func TestFixtures(t *testing.T) {
	eachFixture(t, func(t *testing.T, s sample) { expectFindings(t, s.files, s.wanted()) })
}

func isBundled(s sample) bool {
	switch s.name {
	case "addon", "templated-import":
		return false // publish refuses them
	case "less-than-in-javascript":
		return false // as TypeScript, its import is a type
	}
	return len(s.files) > 1 && !s.wants("unscannable") && !pinsPackages(s.files) // a single file is published as it is
}

func TestBundleFiresTheRulesOfItsSources(t *testing.T) {
	eachFixtureWhere(t, isBundled, func(t *testing.T, s sample) {
		sources := scan(t, s.files)
		bundle, err := modules.Of(sources).Bundle(modules.BundleOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if len(bundle.Files) < len(sources.ScannedFiles) {
			return // findings in files that mod.ts never loads are rightly lost
		}
		bundled := scan(t, map[string][]byte{"mod.ts": bundle.Code})
		got, want := firedRules(bundled), firedRules(sources)
		if !sources.OK { // esbuild's helpers copy a module's members by computed names
			got = slices.DeleteFunc(got, func(id string) bool { return id == "opaque-access" && !slices.Contains(want, id) })
		}
		if bundled.OK != sources.OK || !slices.Equal(got, want) {
			t.Errorf("the bundle fires %q, its sources %q\n%s", got, want, bundle.Code)
		}
	})
}

func TestDocumentedExamples(t *testing.T) {
	for _, rule := range rules.All() {
		if rule.ID == "known-malware" { // no code alone shows it
			continue
		}
		if got := firedRules(scan(t, map[string][]byte{"mod.ts": []byte(rule.Before)})); !slices.Contains(got, rule.ID) {
			t.Errorf("%s: Before fires %q", rule.ID, got)
		}
		if got := firedRules(scan(t, map[string][]byte{"mod.ts": []byte(rule.After)})); len(got) > 0 {
			t.Errorf("%s: After fires %q", rule.ID, got)
		}
	}
}
