package analyzer_test

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

func FuzzScan(f *testing.F) {
	fixtures, _ := filepath.Glob("../internal/scan/rules/testdata/*.txtar")
	language, _ := filepath.Glob("../internal/scan/rules/testdata/language/*.txtar")
	if len(fixtures) == 0 || len(language) == 0 {
		f.Fatal("the rules' samples have moved")
	}
	for _, path := range append(fixtures, language...) {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, section := range archive.Files {
			if !strings.HasSuffix(section.Name, ".each") {
				f.Add(string(section.Data), "")
				continue
			}
			for line := range strings.Lines(string(section.Data)) {
				f.Add(line, "")
			}
		}
	}
	f.Add(busyPlugin+`import * as helper from "./helper.js"; helper.d.run();`, "export const d = Deno;")
	f.Fuzz(func(t *testing.T, entry, helper string) {
		result := scan(t, files{"mod.ts": entry, "helper.js": helper})
		for _, finding := range result.Findings {
			if finding.Line < 1 || finding.Column < 1 || finding.EndLine < finding.Line || finding.Help == "" {
				t.Errorf("malformed finding: %+v", finding)
			}
			if finding.Rule == "unscannable" && result.OK {
				t.Errorf("passed in spite of %+v", finding)
			}
		}
	})
}
