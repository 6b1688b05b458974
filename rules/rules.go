// Package rules lists what the scanner looks for.
package rules

import (
	"github.com/triggerfish/triggerfish/internal/program"
	checked "github.com/triggerfish/triggerfish/internal/scan/rules"
)

// Version changes whenever the rules could give a plugin another verdict.
const Version = "5"

// Rule is one thing that the scanner looks for.
type Rule struct {
	// ID never changes.
	ID       string
	Category string
	// Weight is added to a plugin's score once, however often the rule fires.
	Weight int
	// Summary names the finding, FiresOn says exactly what counts, Reason why it
	// matters, and Remedy what to write instead. They are Markdown.
	Summary, FiresOn, Reason, Remedy string
	// Before is a mod.ts on which the rule fires, and After is the same one mended.
	Before, After string
}

// All returns the rules, heaviest first.
func All() []Rule {
	var all []Rule
	for _, r := range checked.All() {
		r.Remedy = program.Renamed(r.Remedy)
		all = append(all, Rule(r.Describe()))
	}
	return all
}

// Lookup returns the rule with an ID.
func Lookup(id string) (Rule, bool) {
	for _, rule := range All() {
		if rule.ID == id {
			return rule, true
		}
	}
	return Rule{}, false
}
