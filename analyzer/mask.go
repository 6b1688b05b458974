package analyzer

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/rules/check"
	"github.com/triggerfish/triggerfish/internal/scan/text/secret"
)

// maskSecrets takes the secrets that the rules found out of all that a result says of the plugin, since any message may quote its text.
func maskSecrets(result *Result, outcomes []check.Outcome) {
	known, found := secret.Known{}, false
	for _, outcome := range outcomes {
		for _, finding := range outcome.Findings {
			known.Add(finding.Secret)
			found = found || finding.Secret != ""
		}
	}
	if !found {
		return
	}
	mask := func(texts ...*string) {
		for _, text := range texts {
			*text = known.Mask(*text)
		}
	}
	maskFinding := func(finding *Finding) {
		mask(&finding.Message, &finding.Help)
		for i := range finding.Flow {
			mask(&finding.Flow[i].Message)
		}
	}
	for i := range result.Findings {
		maskFinding(&result.Findings[i])
	}
	for i := range result.Waived {
		maskFinding(&result.Waived[i].Finding)
	}
	for _, remarks := range [][]Remark{result.Problems, result.Notes} {
		for i := range remarks {
			mask(&remarks[i].Message, &remarks[i].Help)
		}
	}
	// A masked edit would be a wrong one.
	showsSecret := func(edit Edit) bool { return known.Mask(edit.Text) != edit.Text }
	for _, fixes := range fixLists(result) {
		*fixes = slices.DeleteFunc(*fixes, func(fix Fix) bool { return slices.ContainsFunc(fix.Edits, showsSecret) })
	}
	for i := range result.Capabilities {
		mask(&result.Capabilities[i].Name)
	}
}
