package modules

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// The limits on finding a workspace's members. A step is one byte of a pattern tried on one directory.
const (
	maxPatternBytes = 1000
	listingSteps    = 100
	maxPatternSteps = 20_000_000
)

var (
	errTooManySteps = errors.New("its patterns take too long to match")
	globSyntax      = strings.NewReplacer(`\*\*/`, `(?:[^/]+/)*`, `\*`, `[^/]*`, `\?`, `[^/]`, `\[!`, `[^`, `\[`, `[`, `\]`, `]`,
		`\{`, `(?:`, `,`, `|`, `\}`, `)`)
)

// globber finds the directories that the patterns of workspaces name.
type globber struct {
	snapshot *source.Snapshot
	folders  map[string][]string
	steps    int
}

// expand returns the directories that patterns name, relative to dir. One that starts with "!" takes some away.
func (g *globber) expand(dir string, patterns []string) (found []string, err error) {
	excluded := map[string]bool{}
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		names, err := g.match(dir, path.Clean(pattern))
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			excluded[name], found = excluded[name] || excludes, append(found, name)
		}
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(name string) bool { return excluded[name] }), nil
}

func (g *globber) match(dir, pattern string) (found []string, err error) {
	wild := strings.IndexAny(pattern, "*?[{")
	if wild < 0 {
		return []string{pattern}, nil
	} else if len(pattern) > maxPatternBytes {
		return nil, errTooManySteps
	}
	base, rest := path.Dir(pattern[:wild]+"x"), pattern[strings.LastIndexByte(pattern[:wild], '/')+1:]+"/"
	matcher, err := regexp.Compile("^(?:" + globSyntax.Replace(regexp.QuoteMeta(rest)) + ")$")
	if err != nil {
		return nil, errors.New("a bracket in one of its patterns is not closed")
	}
	for pending := []string{""}; len(pending) > 0; pending = pending[1:] {
		below := pending[0]
		if g.steps += listingSteps + len(pattern); g.steps > maxPatternSteps {
			return nil, errTooManySteps
		} else if matcher.MatchString(below) {
			found = append(found, path.Join(base, below))
		}
		name, inside := g.snapshot.Join(dir, path.Join(base, below))
		if !inside || !strings.Contains(rest, "**") && strings.Count(below, "/") >= strings.Count(rest, "/") {
			continue
		}
		if _, listed := g.folders[name]; !listed {
			g.folders[name] = g.snapshot.Folders(name)
		}
		for _, folder := range g.folders[name] {
			if folder[0] != '.' || strings.Contains("/"+rest, "/.") {
				pending = append(pending, below+folder+"/")
			}
		}
	}
	return found, nil
}
