package rules

import (
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/rules/check"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

var unscannable = Rule{
	ID: Unscannable, Category: "incomplete", Weight: 3,
	Summary: "Part of the plugin could not be read",
	FiresOn: "A syntax error, bytes that are not UTF-8, an unreadable or special file, a relative import that is missing, an import or " +
		"link that leaves the plugin, a pinned package that cannot be had, a `package.json` that cannot be parsed and may have scripts, or a " +
		"limit passed. Type-only imports don't count, nor does a `require` whose failure is caught.",
	Reason: "What the scan could not read, it cannot vouch for.",
	Remedy: "Mend or remove the file that the finding names.",
	Before: `export { total } from "../shared/total.ts";`,
	After:  `export type { Total } from "../shared/total.ts";`,
	check:  checkUnscannable,
}

func checkUnscannable(p *check.Pass) {
	for _, fault := range p.Faults {
		p.Report(check.Finding{Span: fault.Span, What: "unscannable code (" + fault.Reason + ")", Help: fault.Remedy, Counts: true})
	}
	for _, broken := range p.Imports {
		finding := check.Finding{Counts: broken.Static || broken.Origin == modules.Unusable}
		report := func(reason, remedy string) {
			finding.What, finding.Help = "unscannable code ("+reason+")", remedy
			p.ReportAt(broken.Place, finding)
		}
		switch name := quote(broken.Specifier); broken.Origin {
		case modules.Missing:
			report("the import "+name+" names no file", "Correct the path, or add the file.")
		case modules.Outside:
			report("the import "+name+" leaves the plugin",
				"Copy the file into the plugin. If only types are needed, write `import type`. "+source.RootAdvice)
		case modules.Unusable:
			finding.InPackageHelp = broken.Fault.Remedy
			report("the import "+name+" cannot be followed: "+broken.Fault.Reason, broken.Fault.Remedy)
		}
	}
}
