package reef

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
	"github.com/triggerfish/triggerfish/internal/reef/gate"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/rules"
	"github.com/triggerfish/triggerfish/scoring"
)

// Change is one difference between two versions of a plugin.
type Change struct {
	// Kind is "trust", "classification", "host", "rule", "env", "file",
	// "config", "import", "package", "use", "tool", "systemPrompt" or "registry".
	Kind string
	// From is empty for something new, and To for something dropped.
	From, To string
	// AsksMore marks a new host, a newly fired rule, a new critical use in a package, a step up to trusted and any change of classification.
	AsksMore bool
}

const chosenAtRunTime = "(chosen at run time)"

// compare lists how next differs from previous, with what asks for more first. next is loadable.
func compare(previous, next *analyzer.Result) []Change {
	// Nothing is taken as granted to a version whose manifest cannot be read.
	was, now := cmp.Or(previous.Manifest, &analyzer.Manifest{Trust: manifest.Sandboxed}), next.Manifest
	var changes []Change
	changed := func(kind, from, to string, asksMore bool) {
		if from != to {
			changes = append(changes, Change{Kind: kind, From: from, To: to, AsksMore: asksMore})
		}
	}
	// Each list is sorted.
	differ := func(kind string, from, to []string, asksMore func(added string) bool) {
		for _, added := range without(to, from) {
			changed(kind, "", added, asksMore(added))
		}
		for _, dropped := range without(from, to) {
			changed(kind, dropped, "", false)
		}
	}
	always, never := func(string) bool { return true }, func(string) bool { return false }

	changed("trust", was.Trust, now.Trust, now.Trust == manifest.Trusted)
	changed("classification", was.Classification, now.Classification, true)
	differ("host", hosts(previous), hosts(next), func(host string) bool {
		// The sandbox holds such a request to the declared hosts.
		return host != chosenAtRunTime || now.Trust == manifest.Trusted
	})
	differ("rule", gate.FiredRules(previous), gate.FiredRules(next), always)
	for _, kind := range []string{"env", "file", "config", "import"} {
		differ(kind, capabilities(previous, kind), capabilities(next, kind), never)
	}
	before, after := packageVersions(previous), packageVersions(next)
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		changed("package", before[name], after[name], false)
	}
	differ("use", criticalUses(previous), criticalUses(next), always)
	differ("tool", toolNames(previous), toolNames(next), never)
	changed("systemPrompt", previous.SystemPrompt, next.SystemPrompt, false)

	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(urgency(b), urgency(a)) })
	return changes
}

func urgency(c Change) int {
	if c.AsksMore {
		return 1
	}
	return 0
}

// hosts tells the undeclared from the declared, so that declaring one, which opens the sandbox to it, is a change.
func hosts(scan *analyzer.Result) []string {
	if scan.Manifest == nil {
		return nil
	}
	names := catalog.Endpoints(scan.Manifest.DeclaredEndpoints)
	for _, capability := range scan.Capabilities {
		switch {
		case capability.Kind != "host" || capability.Declared:
		case capability.Name == "":
			names = append(names, chosenAtRunTime)
		default:
			names = append(names, capability.Name+" (undeclared)")
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func capabilities(scan *analyzer.Result, kind string) []string {
	var names []string
	for _, capability := range scan.Capabilities {
		if capability.Kind == kind {
			names = append(names, cmp.Or(capability.Name, chosenAtRunTime))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// packageVersions returns, by a package's name, that name with its versions.
func packageVersions(scan *analyzer.Result) map[string]string {
	versions := map[string]string{}
	for _, loaded := range scan.Packages {
		versions[loaded.Name] = strings.TrimPrefix(versions[loaded.Name]+", "+loaded.Name+"@"+loaded.Version, ", ")
	}
	return versions
}

func criticalUses(scan *analyzer.Result) []string {
	var uses []string
	for _, loaded := range scan.Packages {
		for _, use := range loaded.Uses {
			if rule, _ := rules.Lookup(use.Rule); rule.Weight >= scoring.CriticalWeight {
				uses = append(uses, use.Rule+" in "+loaded.Name)
			}
		}
	}
	slices.Sort(uses)
	return slices.Compact(uses)
}

func toolNames(scan *analyzer.Result) []string {
	var names []string
	for _, tool := range scan.Tools {
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	return names
}

func without(items, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		_, found := slices.BinarySearch(sorted, item)
		return found
	})
}
