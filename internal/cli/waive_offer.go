package cli

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/gate"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/program"
	"github.com/triggerfish/triggerfish/scoring"
)

// offerWaiver prints the command that would make a rejected plugin pass, if there is one. It is for people: no JSON has it.
// stops are the rules that stop the caller whatever their weight. The command also names those that fired.
func offerWaiver(command *cobra.Command, target string, scan *analyzer.Result, stops ...string) {
	ids := rulesToWaive(scan)
	for _, id := range stops {
		if (scan.OK || len(ids) > 0) && !slices.Contains(ids, id) && slices.Contains(gate.FiredRules(scan), id) {
			ids = append(ids, id)
		}
	}
	// No waiver can be added to a pipe or a device, such as /dev/null.
	file, _ := policy.Find(flagText(command, "policy"), "")
	if info, err := os.Stat(file); len(ids) == 0 || err == nil && !info.Mode().IsRegular() {
		return
	}
	words := []string{program.Name(), "plugin", "waive", target}
	for _, id := range ids {
		words = append(words, "--rule", id)
	}
	for _, name := range []string{"policy", "registry", "root"} {
		value := flagText(command, name)
		if site, err := url.Parse(value); err == nil && site.User != nil {
			value = site.Redacted()
		}
		if value != "" {
			words = append(words, "--"+name, value)
		}
	}
	for i, word := range words {
		words[i], _ = syntax.Quote(word, syntax.LangBash) // it fails only for a NUL, which no argument or path has
	}
	line := plaintext.Line(strings.Join(words, " "))
	fmt.Fprintf(command.ErrOrStderr(), "If you have read the code and accept it:\n  %s --reason 'WHY IT IS SAFE'\n", line)
}

// asPath keeps a path from being read as a flag, or as a version in a registry.
func asPath(path string) string {
	if _, _, inRegistry := registryVersion(path); inRegistry || strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// rulesToWaive returns the fewest rules that stand between a plugin and a pass, or none if a waiver would not do.
func rulesToWaive(scan *analyzer.Result) (ids []string) {
	if scan.OK || slices.ContainsFunc(scan.Findings, func(f analyzer.Finding) bool { return !f.Waivable }) {
		return nil
	}
	var weights []int
	for _, rule := range scan.Rules() {
		if slices.ContainsFunc(scan.Findings, func(f analyzer.Finding) bool { return f.Rule == rule.ID }) {
			ids, weights = append(ids, rule.ID), append(weights, rule.Weight)
		}
	}
	for waived := range ids {
		if _, ok := scoring.Judge(weights[waived:]); ok {
			return ids[:waived]
		}
	}
	return ids
}
