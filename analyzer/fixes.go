package analyzer

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/fix"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/rules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// maxFixRounds is for a plugin with more to mend than one scan reports.
const maxFixRounds = 50

// FixedFile is a file of a plugin, before and after its safe fixes.
type FixedFile struct {
	Name          string
	Before, After []byte
	// Fixes are in the order that they were made. The places of each are those of the text that it was made in.
	Fixes []Fix
}

// Fix works out what the plugin in dir is after its safe fixes, and those that they bring to light. It writes nothing.
func (s *Scanner) Fix(ctx context.Context, dir string) ([]FixedFile, error) {
	var fixed []FixedFile
	edited, wasReadable := map[string][]byte{}, map[string]bool{}
	for round := 0; ; round++ {
		result, err := s.ScanWith(ctx, dir, edited)
		if err != nil {
			return nil, err
		}
		for _, file := range fixed {
			if wasReadable[file.Name] && !result.couldRead(file.Name) {
				return nil, fmt.Errorf("%s could not be scanned after its fixes", file.Name)
			}
		}
		byFile := result.safeFixes()
		if len(byFile) == 0 || round == maxFixRounds {
			return fixed, nil
		}
		for _, name := range slices.Sorted(maps.Keys(byFile)) {
			raw, err := modules.Of(result).ReadFile(name)
			if err != nil {
				return nil, err
			}
			if edited[name] == nil {
				fixed = append(fixed, FixedFile{Name: name, Before: raw})
			}
			file := &fixed[slices.IndexFunc(fixed, func(f FixedFile) bool { return f.Name == name })]
			after, made, err := fix.Apply(source.NewFile(name, raw), byFile[name])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			file.After, file.Fixes = after, append(file.Fixes, made...)
			edited[name], wasReadable[name] = after, result.couldRead(name)
		}
	}
}

func (r *Result) couldRead(file string) bool {
	return !slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.File == file && f.Rule == rules.Unscannable })
}

// safeFixes returns, by file, the best safe fix of each finding, problem and note.
func (r *Result) safeFixes() map[string][]Fix {
	byFile := map[string][]Fix{}
	for _, fixes := range fixLists(r) {
		if at := slices.IndexFunc(*fixes, func(fix Fix) bool { return fix.Safe }); at >= 0 {
			best := (*fixes)[at]
			byFile[best.Edits[0].File] = append(byFile[best.Edits[0].File], best)
		}
	}
	return byFile
}

// fixLists returns the fixes of each finding, problem and note.
func fixLists(result *Result) (lists []*[]Fix) {
	for i := range result.Findings {
		lists = append(lists, &result.Findings[i].Fixes)
	}
	for _, remarks := range [][]Remark{result.Problems, result.Notes} {
		for i := range remarks {
			lists = append(lists, &remarks[i].Fixes)
		}
	}
	return lists
}

// keepWaivers leaves each fix in a file with a waived finding to the author, since a waiver ends when its file changes.
func keepWaivers(result *Result) {
	waived := map[string]bool{}
	for _, finding := range result.Waived {
		waived[finding.File] = true
	}
	for _, fixes := range fixLists(result) {
		for i, fix := range *fixes {
			(*fixes)[i].Safe = fix.Safe && !waived[fix.Edits[0].File]
		}
	}
}
