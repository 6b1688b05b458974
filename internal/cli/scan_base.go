package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/cli/gitbase"
	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// baseline compares plugins with what they were at the revision of --base.
type baseline struct {
	*gitbase.Revision
	options analyzer.Options
	// pairs has the plugins by the paths that are reported.
	pairs map[string]gitbase.Pair

	mu sync.Mutex
	// scanners are for the revision's copies, by their root.
	scanners map[string]*analyzer.Scanner
}

func (b *baseline) loadPolicy(command *cobra.Command) (*policy.Policy, error) {
	warn := func(warning string) { fmt.Fprintln(command.ErrOrStderr(), "warning:", plaintext.Line(warning)) }
	return b.Policy(flagText(command, "policy"), warn)
}

func (b *baseline) close() {
	for _, scanner := range b.scanners {
		_ = scanner.Close()
	}
	_ = b.Close()
}

// pair returns found with the plugins that were deleted from paths, and without the errors that this explains.
func (b *baseline) pair(ctx context.Context, found []analyzer.Found, paths []string, find analyzer.FindOptions) ([]analyzer.Found, error) {
	var dirs []string
	for _, plugin := range found {
		if plugin.Err == nil {
			dirs = append(dirs, plugin.Path)
		}
	}
	pairs, err := b.Pairs(dirs)
	if err != nil {
		return nil, err
	}
	taken := map[string]bool{}
	for i, pair := range pairs {
		b.pairs[dirs[i]], taken[pair.Was] = pair, true
	}
	for _, given := range paths {
		dir := given
		if filepath.Base(given) == "mod.ts" {
			dir = filepath.Dir(given)
		}
		for _, gone := range b.GoneFrom(dir) {
			if _, err := os.ReadDir(given); err == nil || errors.Is(err, fs.ErrNotExist) {
				found = slices.DeleteFunc(found, func(f analyzer.Found) bool { return f.Path == given && f.Err != nil })
			}
			if !taken[gone.Name] && b.wasPlugin(ctx, gone.Name, find) {
				b.pairs[gone.Path], taken[gone.Name] = gitbase.Pair{Was: gone.Name}, true
				found = append(found, analyzer.Found{Path: gone.Path})
			}
		}
	}
	return found, nil
}

func (b *baseline) wasPlugin(ctx context.Context, name string, find analyzer.FindOptions) bool {
	if !find.SkipNonPlugins {
		return true
	}
	scanner, dir, err := b.copy(name)
	return err != nil || slices.ContainsFunc(scanner.Find(ctx, []string{dir}, find), func(f analyzer.Found) bool { return f.Path == dir })
}

func (b *baseline) copy(name string) (*analyzer.Scanner, string, error) {
	dir, root, err := b.Copy(name, b.options.Root)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.scanners[root] == nil {
		options := b.options
		options.Root = root
		b.scanners[root] = analyzer.New(options)
	}
	return b.scanners[root], dir, err
}

// comparing makes scan fill in Changes.
func (b *baseline) comparing(scan scanFunc) scanFunc {
	start := plugin.StartOf(source.Entry)
	return func(ctx context.Context, dir string) (*analyzer.Result, error) {
		pair := b.pairs[dir]
		if pair.Now == "" && pair.Was != "" {
			return &analyzer.Result{
				Path: dir, OK: true, Policy: (*policy.Policy)(b.options.Policy).Name(),
				Changes: []analyzer.Change{{Kind: "plugin", From: pair.Was, Location: start}},
			}, nil
		}
		result, err := scan(ctx, dir)
		if err != nil {
			return nil, err
		}
		previous, err := b.previous(ctx, pair, result)
		if err != nil {
			return nil, fmt.Errorf("%s at %s: %w", dir, b.Ref, err)
		}
		result.Changes = analyzer.Compare(previous, result)
		if pair.Was == "" || pair.Was != pair.Now {
			moved := analyzer.Change{Kind: "plugin", From: pair.Was, To: pair.Now, Location: start}
			if pair.Now == "" { // it is outside the repository
				moved.To = path.Clean(filepath.ToSlash(dir))
			}
			result.Changes = slices.Insert(result.Changes, 0, moved)
		}
		return result, nil
	}
}

func (b *baseline) previous(ctx context.Context, pair gitbase.Pair, now *analyzer.Result) (*analyzer.Result, error) {
	switch {
	case b.IsUnchanged(pair, b.options.Root):
		return now, nil
	case pair.Was == "" && now.Manifest == nil:
		return &analyzer.Result{}, nil
	case pair.Was == "":
		return asksForNothing(), nil
	}
	scanner, dir, err := b.copy(pair.Was)
	if err != nil {
		return nil, err
	}
	previous, err := scanner.Scan(ctx, dir)
	if err != nil && !machine.Failed(err) && ctx.Err() == nil {
		return &analyzer.Result{}, nil // nothing is taken as granted to what cannot be scanned
	}
	return previous, err
}

// asksForNothing is what a new plugin is compared with.
func asksForNothing() *analyzer.Result {
	return &analyzer.Result{Manifest: &analyzer.Manifest{Trust: plugin.Sandboxed, Classification: plugin.Public.String()}}
}
