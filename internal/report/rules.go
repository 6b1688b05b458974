package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/triggerfish/triggerfish/rules"
	"github.com/triggerfish/triggerfish/scoring"
)

type jsonRule struct {
	ID       string `json:"id"`
	Category string `json:"category"`
	Severity string `json:"severity"`
	Weight   int    `json:"weight"`
	Summary  string `json:"summary"`
	FiresOn  string `json:"firesOn"`
	Reason   string `json:"reason"`
	Remedy   string `json:"remedy"`
	Before   string `json:"before"`
	After    string `json:"after"`
}

// RuleJSON returns a rule's JSON object, for json.Marshal.
func RuleJSON(r rules.Rule) any {
	return jsonRule{r.ID, r.Category, scoring.Severity(r.Weight), r.Weight, r.Summary, r.FiresOn, r.Reason, r.Remedy, r.Before, r.After}
}

// RulesJSON is RuleJSON for a list.
func RulesJSON(list []rules.Rule) any { return convert(list, RuleJSON) }

// RuleTable writes one line for each rule.
func RuleTable(out io.Writer, list []rules.Rule) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RULE\tWEIGHT\tCATEGORY\tFINDS")
	for _, rule := range list {
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", rule.ID, rule.Weight, rule.Category, rule.Summary)
	}
	return table.Flush()
}

// RuleText writes all that there is to say of a rule.
func RuleText(out io.Writer, rule rules.Rule) error {
	text := fmt.Sprintf("%s: %s (%s, weight %d)\n\nFires on: %s\n\nReason: %s\n\nRemedy: %s\n",
		rule.ID, rule.Summary, scoring.Severity(rule.Weight), rule.Weight, rule.FiresOn, rule.Reason, rule.Remedy)
	if rule.Before != "" { // a policy's rule has no example
		indent := func(code string) string { return "    " + strings.ReplaceAll(code, "\n", "\n    ") }
		text += fmt.Sprintf("\nBefore:\n%s\n\nAfter:\n%s\n", indent(rule.Before), indent(rule.After))
	}
	_, err := io.WriteString(out, text)
	return err
}
