package analyzer

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/agentcompat"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// agentNotes say what the agent's own scanner and import() would refuse. Package manifest speaks for its validation.
func (a *analysis) agentNotes(verdict *Result) (notes []Remark) {
	if a.Manifest == nil {
		return nil
	}
	read := slices.DeleteFunc(a.files(), func(file *source.File) bool { return !agentcompat.Reads(file.Name) })
	for _, refusal := range agentcompat.Refusals(read...) {
		// Mending what we reject ourselves mends this too.
		covers := func(f Finding) bool {
			return f.File == refusal.File && f.Line <= refusal.Line && refusal.Line <= f.EndLine
		}
		if verdict.OK || !slices.ContainsFunc(verdict.Findings, covers) {
			notes = append(notes, refusal)
		}
	}
	seen := map[string]bool{}
	for _, imported := range a.AllImports {
		if imported.Required || !a.Reached[imported.Module] || source.IsInstalled(imported.Module.Name) {
			continue
		}
		if message, help := importRefusal(imported); message != "" && !seen[message] {
			seen[message] = true
			notes = append(notes, plugin.NewDiagnostic(agentcompat.Refuses, imported.Span().Location(), message, help))
		}
	}
	return notes
}

// importRefusal is empty for an import that a compiled Deno resolves with no configuration and no network.
func importRefusal(imported facts.Import) (message, help string) {
	scheme, _ := plugin.CutScheme(imported.Specifier)
	switch {
	case imported.Origin == modules.Builtin && scheme == "":
		return fmt.Sprintf("the agent's own loader cannot import %q without its prefix", imported.Specifier),
			fmt.Sprintf("Write %q.", imported.Builtin)
	case imported.Origin == modules.Remote && scheme != "http" && scheme != "https",
		imported.Origin == modules.Local && source.IsInstalled(imported.File.Name):
		return agentcompat.NoPackages, "It can load a bundle that has them inlined. `plugin publish` makes one if it can, and warns if not."
	case imported.Origin == modules.Local && !namesFile(imported.Specifier, imported.File.Name):
		return fmt.Sprintf("the agent's own loader cannot resolve %q, since it reads no import map and tries no other name", imported.Specifier),
			"Write the file's relative path with its extension, or give the agent the bundle from `plugin publish`."
	}
	return "", ""
}

func namesFile(specifier, file string) bool {
	if strings.HasPrefix(specifier, modules.RootURL) {
		return true
	}
	relative, err := url.Parse(specifier)
	return strings.HasPrefix(specifier, ".") &&
		(path.Base(specifier) == path.Base(file) || err == nil && path.Base(relative.Path) == path.Base(file))
}
