package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/cli/gitbase"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/report"
)

type scanFlags struct {
	format, output, sarifFile string
	base                      filledFlag
	json, strict, failOnMore  bool
	find                      analyzer.FindOptions
}

func newScanCommand() *cobra.Command {
	var flags scanFlags
	command := &cobra.Command{
		Use:   "scan PATH...",
		Short: "Decide, without running them, whether plugins are safe to load",
		Long: `Decide, without running them, whether plugins are safe to load.

A PATH is a plugin's directory, a directory with plugins below it, or a file of a plugin.

Exit status: 0 if every plugin passed, 1 if one was rejected, and 2 for wrong
usage, a wrong policy, a PATH that is missing or holds no plugin, or a failure of the machine.`,
		Example: `  triggerfish plugin scan ./weather
  triggerfish plugin scan --strict --json ./weather
  triggerfish plugin scan --base origin/main --fail-on-more plugins/
  triggerfish plugin scan --format sarif --output scan.sarif plugins/`,
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name a plugin's directory to scan")
			}
			return nil
		},
		RunE: func(command *cobra.Command, paths []string) error {
			if flags.json {
				if command.Flags().Changed("format") && flags.format != "json" {
					return usageError("--json contradicts --format %s", flags.format)
				}
				flags.format = "json"
			}
			if flags.failOnMore && flags.base == "" {
				return usageError("--fail-on-more needs --base, to compare with")
			}
			return runScan(command, paths, flags)
		},
	}
	set := command.Flags()
	set.StringVar(&flags.format, "format", "text", "text, json, sarif or github")
	set.BoolVar(&flags.json, "json", false, "short for --format json")
	set.StringVarP(&flags.output, "output", "o", "", "write the report to `FILE` instead of standard output")
	set.StringVar(&flags.sarifFile, "sarif-file", "", "also write SARIF to `FILE`")
	set.BoolVar(&flags.strict, "strict", false, "also fail a plugin whose manifest or exports have problems")
	set.BoolVar(&flags.find.SkipNonPlugins, "skip-non-plugins", false, "ignore paths outside any plugin, and a mod.ts that exports no manifest")
	set.Var(&flags.base, "base", "show what has changed since the git revision `REF`, and read a policy in the repository from there")
	set.BoolVar(&flags.failOnMore, "fail-on-more", false, "with --base, also fail a plugin that asks for more than it did")
	addPolicyFlag(command)
	addOfflineFlag(command)
	addRootFlag(command)
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.Formats, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func runScan(command *cobra.Command, paths []string, flags scanFlags) error {
	reports := &scanReports{options: report.Options{Strict: flags.strict, FailOnMore: flags.failOnMore}}
	err := reports.open(flags.format, flags.output, command.OutOrStdout())
	if err == nil && flags.sarifFile != "" {
		err = reports.open("sarif", flags.sarifFile, nil)
	}
	if summary := os.Getenv("GITHUB_STEP_SUMMARY"); err == nil && summary != "" && flags.format == "github" && flags.base != "" {
		err = reports.openSummary(summary)
	}
	if err != nil {
		return usageError("%w", err)
	}
	run := &scanRun{}
	defer run.close()
	found, scan, err := run.start(command, paths, flags)
	if err != nil && flags.base == "" && !policy.Failed(err) {
		return usageError("%w", err)
	} else if err != nil { // CI uploads the report whatever happened
		reports.write(scanOutcome{path: paths[0], err: err})
		return usageError("%w", errors.Join(err, reports.close()))
	}
	stderr, code, done := command.ErrOrStderr(), exitOK, 0
	progress := newProgress(stderr)
	for pending := range scanInOrder(command.Context(), scan, found) {
		outcome := awaitShowing(pending, progress, done, len(found))
		done++
		if outcome.err != nil {
			fmt.Fprintln(stderr, "triggerfish:", plaintext.Line(outcome.err.Error()))
			code = exitUsage
		} else if !reports.options.Passes(outcome.result) {
			code = max(code, exitFailed)
		}
		reports.write(outcome)
		if outcome.err == nil && flags.format == "text" {
			offerWaiver(command, asPath(outcome.path), outcome.result)
		}
	}
	if err := reports.close(); err != nil {
		return usageError("writing the report: %w", err)
	}
	return &exitError{code: code}
}

type scanFunc func(ctx context.Context, dir string) (*analyzer.Result, error)

// scanRun is what a run of scan has to close.
type scanRun struct {
	scanner *analyzer.Scanner
	base    *baseline
}

// start returns the plugins, and the way to scan each.
func (r *scanRun) start(command *cobra.Command, paths []string, flags scanFlags) ([]analyzer.Found, scanFunc, error) {
	ctx, load := command.Context(), loadPolicy
	if flags.base != "" {
		revision, err := gitbase.Open(ctx, string(flags.base), paths[0])
		if err != nil {
			return nil, nil, fmt.Errorf("--base: %w", err)
		}
		r.base = &baseline{Revision: revision, pairs: map[string]gitbase.Pair{}, scanners: map[string]*analyzer.Scanner{}}
		load = r.base.loadPolicy
	}
	options, err := scannerOptions(command, load)
	if err != nil {
		return nil, nil, err
	}
	r.scanner = analyzer.New(options)
	found := r.scanner.Find(ctx, paths, flags.find)
	if r.base != nil {
		r.base.options = options
		found, err = r.base.pair(ctx, found, paths, flags.find)
		return found, r.base.comparing(r.scanner.Scan), err
	}
	return found, r.scanner.Scan, nil
}

func (r *scanRun) close() {
	if r.scanner != nil {
		_ = r.scanner.Close()
	}
	if r.base != nil {
		r.base.close()
	}
}

type scanOutcome struct {
	path   string
	result *analyzer.Result
	err    error
}

// scanInOrder scans a few plugins ahead of its reader, so that memory does not grow with their number.
func scanInOrder(ctx context.Context, scan scanFunc, found []analyzer.Found) <-chan chan scanOutcome {
	ordered := make(chan chan scanOutcome, 4*runtime.GOMAXPROCS(0))
	go func() {
		defer close(ordered)
		for _, plugin := range found {
			pending := make(chan scanOutcome, 1)
			ordered <- pending
			go func() {
				outcome := scanOutcome{path: plugin.Path, err: plugin.Err}
				if outcome.err == nil {
					outcome.result, outcome.err = scan(ctx, plugin.Path)
				}
				pending <- outcome
			}()
		}
	}()
	return ordered
}

func awaitShowing(pending <-chan scanOutcome, line *progress, done, total int) scanOutcome {
	defer line.clear()
	for {
		line.update("scanned %d of %d plugins", done, total)
		select {
		case outcome := <-pending:
			return outcome
		case <-line.tick():
		}
	}
}
