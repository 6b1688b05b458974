package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/gate/snippet"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/publish"
)

// reviewed is what the argument of waive stands for.
type reviewed struct {
	plugin, dir string
	scan        func(context.Context, *analyzer.Scanner) (*analyzer.Result, error)
	// only is the one file that was named, if one was.
	only    string
	snippet *source.File
	// onlyPackages leaves out the findings in own code.
	onlyPackages bool
}

func registryVersion(argument string) (name, version string, ok bool) {
	name, version, _ = strings.Cut(argument, "@")
	_, err := plugin.ParseVersion(version)
	return name, version, err == nil && plugin.CheckName(name) == nil
}

func (r *reefRun) toReview(argument string) (reviewed, error) {
	if name, version, ok := registryVersion(argument); ok {
		return reviewed{plugin: name, scan: func(ctx context.Context, scanner *analyzer.Scanner) (*analyzer.Result, error) {
			r.options.Scanner = scanner
			client, err := r.open()
			if err != nil {
				return nil, err
			}
			return client.Scan(ctx, name, version)
		}}, nil
	}
	info, err := os.Stat(argument)
	isFile := err == nil && info.Mode().IsRegular()
	switch found := r.options.Scanner.Find(r.command.Context(), []string{argument}, analyzer.FindOptions{}); {
	case len(found) > 1:
		return reviewed{}, usageError("%s holds %d plugins: name the one that you have reviewed", argument, len(found))
	case found[0].Err == nil:
		dir := found[0].Path
		subject := reviewed{plugin: policy.NameOf(dir), dir: dir, scan: func(ctx context.Context, scanner *analyzer.Scanner) (*analyzer.Result, error) {
			return scanner.Scan(ctx, dir)
		}}
		if isFile {
			top, _ := filepath.Abs(dir)
			file, _ := filepath.Abs(argument)
			subject.only, err = filepath.Rel(top, file)
		}
		return subject, err
	case !isFile || !strings.EqualFold(filepath.Ext(argument), ".ts"):
		return reviewed{}, usageError("%w", found[0].Err)
	}
	code, err := os.ReadFile(argument)
	if err != nil {
		return reviewed{}, err
	}
	file, err := snippet.Decode(argument, code)
	return reviewed{plugin: snippet.Plugin, snippet: file, scan: func(ctx context.Context, scanner *analyzer.Scanner) (*analyzer.Result, error) {
		scan, err := snippet.Scan(ctx, scanner, file)
		if err != nil {
			return nil, err
		}
		return snippet.Verdict(scan, file), nil
	}}, err
}

func (s reviewed) covers(finding analyzer.Finding) bool {
	return (s.only == "" || finding.File == filepath.ToSlash(s.only)) && (finding.Package != "" || !s.onlyPackages)
}

// waive returns the waivers with those that the flags ask for, and the scan under them. A waived
// finding may have stood for another of its rule, so it goes on until a scan has no more.
func (s reviewed) waive(ctx context.Context, options analyzer.Options, waivers []policy.Waiver, flags waiveFlags) ([]policy.Waiver, *analyzer.Result, error) {
	for before := (*policy.Policy)(options.Policy); ; {
		options.Policy = (*analyzer.Policy)(before.With(waivers))
		scanner := analyzer.New(options)
		scan, err := s.scan(ctx, scanner)
		_ = scanner.Close()
		if err != nil {
			return nil, nil, err
		}
		more, err := s.addWaivers(waivers, scan, flags)
		if err != nil || len(more) == len(waivers) {
			return more, scan, err
		}
		waivers = more
	}
}

// asPublished is for the findings in packages that only the plugin's bundle has: in a large one, the analysis may go another way.
func asPublished(s reviewed) reviewed {
	s.onlyPackages = true
	s.scan = func(ctx context.Context, scanner *analyzer.Scanner) (*analyzer.Result, error) {
		out, err := os.MkdirTemp("", "triggerfish-waive-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(out) }()
		submission, err := publish.Plugin(ctx, s.dir, publish.Options{Scanner: scanner, Out: out, KeepImports: true})
		if rejected, ok := errors.AsType[*publish.RejectedError](err); ok {
			return rejected.Scan, nil
		} else if err != nil {
			return nil, err
		}
		code, err := os.ReadFile(filepath.Join(submission.Dir, source.Entry))
		if err != nil {
			return nil, err
		}
		return scanner.ScanFiles(ctx, s.plugin, map[string][]byte{source.Entry: code})
	}
	return s
}

func (s reviewed) addWaivers(waivers []policy.Waiver, scan *analyzer.Result, flags waiveFlags) ([]policy.Waiver, error) {
	seen := map[[2]string]bool{}
	for _, finding := range scan.Findings {
		key := [2]string{finding.Rule, cmp.Or(finding.Package, finding.File)}
		if !slices.Contains(flags.rules, finding.Rule) || !s.covers(finding) || seen[key] {
			continue
		}
		seen[key] = true
		waiver := policy.Waiver{Target: s.targetOf(finding, scan), Reason: strings.TrimSpace(flags.reason), Expires: flags.expires}
		if !finding.Waivable || slices.Contains(waivers, waiver) {
			return nil, fmt.Errorf("nothing was waived: %s:%d: %s. What the scan could not read cannot be waived if it could run", finding.File, finding.Line, finding.Message)
		}
		waivers = append(waivers, waiver)
	}
	return waivers, nil
}

func (s reviewed) targetOf(finding analyzer.Finding, scan *analyzer.Result) policy.Target {
	target := policy.Target{Rule: finding.Rule, Plugin: s.plugin, File: finding.File}
	if finding.Package != "" {
		return policy.Target{Rule: finding.Rule, Package: finding.Package}
	} else if s.snippet != nil {
		target.File, target.Digest = filepath.Base(s.snippet.Name), policy.Digest(s.snippet)
	} else if content, err := modules.Of(scan).ReadFile(finding.File); err == nil {
		target.Digest = policy.Digest(source.NewFile(finding.File, content))
	}
	return target
}
