package cli

import (
	"context"
	"os"
	"slices"
	"sync"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/reef"
)

// isPublished reports whether an argument of scan names a version in a registry. A path of that name comes first, unless a
// registry is named. Hooks and CI jobs, which pass the paths of deleted files too, never reach a registry.
func (f scanFlags) isPublished(argument string) bool {
	_, _, isVersion := registryVersion(argument)
	_, err := os.Lstat(argument)
	return isVersion && (err != nil || f.reef.Registry != "") && f.base == "" && !f.find.SkipNonPlugins
}

// withPublished returns what the arguments stand for, and a scan that takes a version in a registry as well as a directory.
func withPublished(run *reefRun, arguments []string, flags scanFlags) ([]analyzer.Found, scanFunc) {
	scanner, open := run.options.Scanner, sync.OnceValues(func() (*reef.Client, error) { return run.openWith(run.options) })
	var found []analyzer.Found
	if paths := slices.DeleteFunc(slices.Clone(arguments), flags.isPublished); len(paths) > 0 {
		found = scanner.Find(run.command.Context(), paths, flags.find)
	}
	published := map[string]*reef.Client{}
	for _, argument := range arguments {
		if flags.isPublished(argument) {
			client, err := open()
			published[argument], found = client, append(found, analyzer.Found{Path: argument, Err: err})
		}
	}
	return found, func(ctx context.Context, argument string) (*analyzer.Result, error) {
		if published[argument] == nil {
			return scanner.Scan(ctx, argument)
		}
		name, version, _ := registryVersion(argument)
		result, err := published[argument].Scan(ctx, name, version)
		if err != nil {
			return nil, err
		}
		result.Path, result.Changes = argument, analyzer.Compare(asksForNothing(), result)
		dropFixes(result)
		return result, nil
	}
}

// dropFixes is for a plugin that has no files here to edit.
func dropFixes(result *analyzer.Result) {
	for i := range result.Findings {
		result.Findings[i].Fixes = nil
	}
	for _, remarks := range [][]analyzer.Remark{result.Problems, result.Notes} {
		for i := range remarks {
			remarks[i].Fixes = nil
		}
	}
}
