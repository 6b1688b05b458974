package analyzer

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/packages/advisory"
	"github.com/triggerfish/triggerfish/internal/packages/fetch"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
)

// Advisories is what the user's npm registry holds against one plugin's packages.
type Advisories struct {
	// Found has the gravest first.
	Found []Advisory `json:"found"`
	// Unchecked says why some or all of the packages could not be checked. Only if it is empty does an empty Found mean that none is known.
	Unchecked string `json:"unchecked,omitempty"`
	// Rescan is set if what is known of malware has changed, so that the scan's verdict may no longer stand.
	Rescan bool `json:"-"`
}

// Advisory is one known fault of a package. Its text is the registry's, so escape it before it reaches a terminal.
type Advisory struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Severity is "info", "low", "moderate", "high" or "critical".
	Severity string `json:"severity"`
	Title    string `json:"title"`
	URL      string `json:"url"`
	// FixedIn is a later version that it is not for, or empty if none is known.
	FixedIn string `json:"fixedIn"`
	Malware bool   `json:"malware"`
	// Reached tells whether the plugin loads any of the package. It does not tell whether the plugin calls the part at fault.
	Reached bool `json:"reached"`
}

// Advisories has npm ask its registry about the packages of some scanned plugins, all at once, and returns an answer for each plugin.
// It needs Options.Fetch. What it learns of malware is kept in Options.Store, where later scans find it.
// A registry that cannot be asked is no error.
func (s *Scanner) Advisories(ctx context.Context, scans ...*Result) ([]Advisories, error) {
	memory := advisory.Memory(s.options.Store)
	known, err := memory.Malware()
	if err != nil {
		return nil, err
	}
	// Asking again about all that is remembered lets an advisory be withdrawn, whichever plugin it was first seen in.
	asked, inventories := slices.Collect(maps.Keys(known)), make([]inventory, len(scans))
	for i, scan := range scans {
		inventories[i] = inventoryOf(scan)
		asked = slices.AppendSeq(asked, maps.Keys(inventories[i].reached))
	}
	slices.SortFunc(asked, func(a, b advisory.Release) int { return strings.Compare(a.String(), b.String()) })
	asked = slices.Compact(asked)

	var found []advisory.Advisory
	var failure error
	if len(asked) > 0 {
		if found, failure = s.fetchSession().Audit(ctx, asked); failure == nil {
			err = memory.Update(asked, found)
		} else if errors.Is(failure, fetch.ErrStopped) { // Ctrl-C must not pass for a registry that would not say
			err = failure
		}
	}
	if err != nil {
		return nil, err
	}
	answers := make([]Advisories, len(scans))
	for i, held := range inventories {
		answers[i] = held.answer(found, failure, scans[i].malware)
	}
	return answers, ctx.Err()
}

// inventory is a plugin's packages, as npm audit can be asked about them.
type inventory struct {
	// reached has each of npm's, and tells whether it is loaded.
	reached map[advisory.Release]bool
	// gap says which of its packages npm audit cannot be asked about.
	gap string
}

func inventoryOf(scan *Result) inventory {
	held := inventory{reached: map[advisory.Release]bool{}}
	for _, one := range modules.Of(scan).Inventory() {
		if one.Registry == lockfile.JSR {
			held.gap = "its packages from JSR could not be checked for advisories: npm audit does not cover them"
		} else {
			held.reached[advisory.Release{Name: one.Name, Version: one.Range}] = one.Reached
		}
	}
	if modules.Of(scan).HidesPackages() {
		held.gap = "the packages that are inlined in it could not be checked for advisories: its bundle does not list them"
	}
	return held
}

// answer picks a plugin's part of what was found. before is the malware that its scan knew of.
func (held inventory) answer(found []advisory.Advisory, failure error, before map[advisory.Release]advisory.Advisory) Advisories {
	answer, malware := Advisories{Found: []Advisory{}, Unchecked: held.gap}, map[advisory.Release]bool{}
	if failure != nil && len(held.reached) > 0 {
		answer.Unchecked = "its packages could not be checked for advisories: " + failure.Error()
		return answer
	}
	for _, one := range found {
		if reached, isHeld := held.reached[one.Release]; isHeld {
			answer.Found = append(answer.Found, Advisory{one.Name, one.Version, one.Severity, one.Title, one.URL, one.FixedIn, one.Malware, reached})
			malware[one.Release] = malware[one.Release] || one.Malware
		}
	}
	for release := range held.reached {
		answer.Rescan = answer.Rescan || malware[release] != before[release].Malware
	}
	return answer
}
