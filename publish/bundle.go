package publish

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
	"github.com/triggerfish/triggerfish/internal/reef/gate"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/scoring"
)

// published is the one file that clients will download.
type published struct {
	modTS []byte
	// bundled are the files that went into it, unless it is a copy.
	bundled []string
	// scan is of that file as a client will scan it: alone.
	scan *analyzer.Result
}

func singleFile(ctx context.Context, scanner *analyzer.Scanner, sources *analyzer.Result, keepImports bool) (*published, error) {
	if at, found := computedImport(sources); found && slices.ContainsFunc(sources.ScannedFiles, isOtherModule) {
		return nil, fmt.Errorf("%s was not published: %s:%d imports a computed name, so the files that it needs would be left out; "+
			"import each by a constant name", sources.Path, at.File, at.Line)
	}
	hasPackages := len(sources.Packages) > 0
	if !hasPackages || !keepImports && mayInline(sources) {
		if file, err := joined(ctx, scanner, sources, false); err == nil || !hasPackages || machine.Failed(err) {
			return file, err
		}
	}
	return joined(ctx, scanner, sources, true)
}

// mayInline spares the scan of a bundle in which a package's uses, once they are own code, are sure to be rejected.
func mayInline(sources *analyzer.Result) bool {
	weights := map[string]int{}
	for _, rule := range sources.Rules() {
		weights[rule.ID] = rule.Weight
	}
	return !slices.ContainsFunc(sources.Packages, func(loaded analyzer.Package) bool {
		return slices.ContainsFunc(loaded.Uses, func(use analyzer.PackageUse) bool {
			// A computed require finds nothing in a bundle, and a stray character may be in a comment, which it drops.
			return use.Rule == "remote-import" || weights[use.Rule] >= scoring.CriticalWeight && use.Rule != "invisible-unicode"
		})
	})
}

func joined(ctx context.Context, scanner *analyzer.Scanner, sources *analyzer.Result, keepImports bool) (*published, error) {
	modTS, err := sources.ReadFile(catalog.ModFile)
	if err != nil {
		return nil, err
	}
	bundle, err := sources.Bundle(analyzer.BundleOptions{KeepImports: keepImports})
	if err != nil {
		return nil, fmt.Errorf("bundling %s: %w", sources.Path, err)
	}
	var bundled []string
	if len(bundle.Files) > 1 || keepImports || !utf8.Valid(modTS) || namesSibling(modTS, slices.Concat(sources.ScannedFiles, sources.IgnoredFiles)) {
		modTS, bundled = bundle.Code, bundle.Files
	} else if len(sources.ScannedFiles) == 1 {
		return &published{modTS, nil, sources}, nil
	}
	if len(modTS) > catalog.MaxModSize && len(sources.Packages) > 0 {
		return nil, fmt.Errorf("%s was not published: as a single file, it is larger than %d MiB", sources.Path, catalog.MaxModSize>>20)
	}
	alone, err := scanner.ScanFiles(policy.About(ctx, policy.Subject{Carried: carried(sources, bundled)}), sources.Manifest.Name, map[string][]byte{catalog.ModFile: modTS})
	if err != nil {
		return nil, err
	}
	if err := gate.Check(alone); err != nil {
		return nil, &RejectedError{Scan: alone, reason: fmt.Sprintf("%s was not published: as a single file, %v", sources.Path, err)}
	}
	if !reflect.DeepEqual(alone.Manifest, sources.Manifest) {
		return nil, fmt.Errorf("%s was not published: its bundle's manifest differs from that of its sources", sources.Path)
	}
	return &published{modTS, bundled, alone}, nil
}

// carried returns the waivers that a bundle has from the plugin's own files in it.
func carried(sources *analyzer.Result, bundled []string) (waivers []policy.Waiver) {
	for _, waived := range sources.Waived {
		waiver := policy.Waiver{Target: policy.Target{Rule: waived.Rule, File: catalog.ModFile}, Reason: waived.Reason}
		if waived.Package == "" && slices.Contains(bundled, waived.File) && !slices.Contains(waivers, waiver) {
			waivers = append(waivers, waiver)
		}
	}
	return waivers
}

func isOtherModule(file string) bool { return file != catalog.ModFile && file != modules.PackageJSON }

// computedImport passes over packages, which mostly load optional parts that way.
func computedImport(sources *analyzer.Result) (analyzer.Location, bool) {
	for _, capability := range sources.Capabilities {
		if capability.Kind == "import" && capability.Name == "" && !source.IsInstalled(capability.File) {
			return capability.Location, true
		}
	}
	return analyzer.Location{}, false
}

// namesSibling spots an import that only brings types. A bundle doesn't count
// that file, but a copy of mod.ts would be left pointing at nothing.
func namesSibling(modTS []byte, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		stem := strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), ".d")
		return file != catalog.ModFile && (bytes.Contains(modTS, []byte(`"./`+stem)) || bytes.Contains(modTS, []byte(`'./`+stem)))
	})
}
