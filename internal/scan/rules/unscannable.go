package rules

import (
	"github.com/triggerfish/triggerfish/internal/scan/check"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

var unscannable = Rule{
	ID: "unscannable", Category: "incomplete", Weight: 3,
	Summary: "Part of the plugin could not be read",
	FiresOn: "A syntax error, bytes that are not UTF-8, an unreadable or special file, a relative import that is missing, an " +
		"import or link that leaves the plugin, or a limit passed. Type-only imports don't count.",
	Reason: "What the scan could not read, it cannot vouch for.",
	Remedy: "Mend or remove the file that the finding names.",
	Before: `export { total } from "../shared/total.ts";`,
	After:  `export type { Total } from "../shared/total.ts";`,
	check:  checkUnscannable,
}

func checkUnscannable(p *check.Pass) {
	report := func(span source.Span, reason, remedy string) {
		p.Report(check.Finding{Span: span, What: "unscannable code (" + reason + ")", Help: remedy})
	}
	for _, fault := range p.Faults {
		report(fault.Span, fault.Reason, fault.Remedy)
	}
	for _, broken := range p.Imports {
		switch name := quote(broken.Specifier); broken.Origin {
		case modules.Missing:
			report(broken.Span(), "the import "+name+" names no file", "Correct the path, or add the file.")
		case modules.Outside:
			report(broken.Span(), "the import "+name+" leaves the plugin",
				"Copy the file into the plugin. If only types are needed, write `import type`.")
		case modules.Unusable:
			report(broken.Span(), "the import "+name+" cannot be followed: "+broken.Fault.Reason, broken.Fault.Remedy)
		}
	}
}
