package analyzer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/scan/rules"
	"github.com/triggerfish/triggerfish/internal/scan/rules/check"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/scoring"
)

// manyFiles is the size from which it pays to run the rules side by side.
const manyFiles = 16

// judge runs the rules, applies the policy to their findings, and scores what is left. Every gate's verdict is made here.
func (a *analysis) judge(result *Result) error {
	all, waivers := a.policy.Rules(a.subject), a.newWaivers()
	outcomes := a.runRules(all, waivers)
	var weights []int
	for i, rule := range all {
		if outcomes[i].Err != nil {
			return policy.AsError(outcomes[i].Err) // only its rules can fail
		}
		counted := len(result.Findings)
		for _, found := range outcomes[i].Findings {
			if a.isIdleTest(found.File.Name) { // only another file that mod.ts cannot load leads to it
				continue
			}
			finding := a.finding(rule, found)
			if waiver := waivers.apply(&finding); waiver != nil {
				result.Waived = append(result.Waived, Waived{finding, waiver.Reason, waiver.Expires})
				continue
			}
			if found.Fix != nil {
				finding.Fixes = found.Fix(a.editor)
			}
			result.Findings = append(result.Findings, finding)
		}
		if len(result.Findings) > counted {
			weights = append(weights, rule.Weight)
		}
	}
	slices.SortStableFunc(result.Findings, func(x, y Finding) int { return plugin.CompareLocations(x.Location, y.Location) })
	slices.SortStableFunc(result.Waived, func(x, y Waived) int { return plugin.CompareLocations(x.Location, y.Location) })
	result.Packages = a.packages(all, outcomes)
	if slices.ContainsFunc(outcomes, func(o check.Outcome) bool { return o.Truncated }) {
		result.Notes = append(result.Notes, noteOnPlugin("findings-omitted",
			fmt.Sprintf("only %d findings of one rule in one file are listed", check.MaxPerFile), "Mend these, and scan again."))
	}
	result.Notes = append(result.Notes, waivers.notes(result.Packages)...)
	result.Score, result.OK = scoring.Judge(weights)
	result.Notes = append(result.Notes, sorted(a.agentNotes(result))...)
	keepWaivers(result)
	maskSecrets(result, slices.Concat(outcomes, a.tests.outcomes))
	return nil
}

func (a *analysis) runRules(all []rules.Rule, waivers *waivers) []check.Outcome {
	outcomes := make([]check.Outcome, len(all))
	var checks sync.WaitGroup
	for i, rule := range all {
		options := check.Options{
			Manifest: a.Manifest, Readable: a.Readable, Tools: a.Tools, Malware: a.malware,
			Unreached: func(file string) bool { return !a.couldRun(file) }, Waived: waivers.forRule(rule.ID),
		}
		run := func() { outcomes[i] = check.Run(rule.Check, a.Plugin, options) }
		if len(a.Modules) < manyFiles {
			run()
		} else {
			checks.Go(run)
		}
	}
	checks.Wait()
	return outcomes
}

func noteOnPlugin(id, message, help string) Remark {
	return plugin.NewDiagnostic(id, entryStart, message, help)
}

// waivers applies those of the policy to one plugin.
type waivers struct {
	*analysis
	review policy.Review
	// used are the lines of those that hold for a finding, or would have.
	used map[int]bool

	mu       sync.Mutex
	digests  map[string]string
	verdicts map[policy.Target]policy.Verdict
}

func (a *analysis) newWaivers() *waivers {
	return &waivers{
		analysis: a, review: a.policy.Review(a.subject),
		used: map[int]bool{}, digests: map[string]string{}, verdicts: map[policy.Target]policy.Verdict{},
	}
}

func (w *waivers) verdict(rule, file, owner string) policy.Verdict {
	w.mu.Lock()
	defer w.mu.Unlock()
	target := policy.Target{Rule: rule, Package: owner}
	if owner == "" {
		target.File = file
	}
	verdict, known := w.verdicts[target]
	if !known {
		pinned := target
		if owner == "" {
			pinned.Digest = w.digest(file)
		}
		verdict = w.review.Judge(pinned)
		w.verdicts[target] = verdict
	}
	return verdict
}

func (w *waivers) digest(file string) string {
	if module, err := w.program.Named(file); err == nil && w.digests[file] == "" {
		w.digests[file] = policy.Digest(cmp.Or(w.subject.Snippet, module.File))
	}
	return w.digests[file]
}

func (w *waivers) forRule(rule string) func(*source.File) bool {
	if w.review.IsEmpty() {
		return nil
	}
	return func(file *source.File) bool {
		owner := ""
		if pinned := w.PackageOf(file); pinned != nil {
			owner = pinned.String()
		}
		return len(w.verdict(rule, file.Name, owner).Holding) > 0
	}
}

// apply returns the waiver that holds for a finding. If one nearly does, it says so in the finding's help.
func (w *waivers) apply(finding *Finding) *policy.Waiver {
	finding.Waivable = finding.Rule != rules.Unscannable || finding.Package == "" && !w.couldRun(finding.File)
	if w.review.IsEmpty() {
		return nil
	}
	verdict := w.verdict(finding.Rule, finding.File, finding.Package)
	for _, waiver := range slices.Concat(verdict.Holding, verdict.Lapsed) {
		w.used[waiver.Line] = true
	}
	switch {
	case len(verdict.Holding) == 0:
		finding.Help = strings.TrimSpace(finding.Help + " " + verdict.Why)
	case !finding.Waivable:
		finding.Help += " No waiver holds for what could run and was not read."
	default:
		return &verdict.Holding[0]
	}
	return nil
}

func (w *waivers) notes(packages []Package) (notes []Remark) {
	loads := func(id string) bool {
		return slices.ContainsFunc(packages, func(p Package) bool { return p.Name+"@"+p.Version == id })
	}
	for _, waiver := range w.review.Concerning(loads) {
		which := fmt.Sprintf("the waiver of %s, on line %d of the policy,", waiver.Target, waiver.Line)
		if waiver.HasExpired() {
			notes = append(notes, noteOnPlugin("waiver-expired", which+" expired after "+waiver.Expires, "The operator can remove it."))
		} else if !w.used[waiver.Line] && waiver.Rule != rules.KnownMalware { // this machine may not have asked yet
			notes = append(notes, noteOnPlugin("waiver-unused", which+" matches no finding here",
				"The operator can remove it, unless another version or plugin needs it."))
		}
	}
	return notes
}
