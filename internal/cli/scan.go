package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"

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
	set.BoolVar(&flags.find.SkipNonPlugins, "skip-non-plugins", false,
		"ignore paths outside any plugin, and a mod.ts that exports no manifest")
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
	code, err := scanPaths(command, paths, flags, reports)
	if err != nil && flags.base == "" && !policy.Failed(err) {
		return usageError("%w", err)
	} else if err != nil { // CI uploads the report whatever happened
		reports.write(scanOutcome{path: paths[0], err: err})
		return usageError("%w", errors.Join(err, reports.close()))
	}
	if err := reports.close(); err != nil {
		return usageError("writing the report: %w", err)
	}
	return &exitError{code: code}
}

// scanPaths reports on each plugin, and returns the exit code. An error means that no plugin was scanned.
func scanPaths(command *cobra.Command, paths []string, flags scanFlags, reports *scanReports) (code int, err error) {
	ctx, load := command.Context(), loadPolicy
	base := &baseline{pairs: map[string]gitbase.Pair{}, scanners: map[string]*analyzer.Scanner{}}
	if flags.base != "" {
		if base.Revision, err = gitbase.Open(ctx, string(flags.base), paths[0]); err != nil {
			return 0, fmt.Errorf("--base: %w", err)
		}
		defer base.close()
		load = base.loadPolicy
	}
	options, err := scannerOptions(command, load)
	if err != nil {
		return 0, err
	}
	scanner := analyzer.New(options)
	defer func() { _ = scanner.Close() }()
	found, scan := scanner.Find(ctx, paths, flags.find), scanner.Scan
	if flags.base != "" {
		base.options, scan = options, base.comparing(scan)
		if found, err = base.pair(ctx, found, paths, flags.find); err != nil {
			return 0, err
		}
	}
	progress, done := newProgress(command.ErrOrStderr()), 0
	showCount := func() { progress.update("scanned %d of %d plugins", done, len(found)) }
	for await := range scanInOrder(ctx, scan, found) {
		var outcome scanOutcome
		showCount()
		progress.during(func() { outcome = await() }, showCount)
		done++
		if outcome.err != nil {
			fmt.Fprintln(command.ErrOrStderr(), "triggerfish:", plaintext.Line(outcome.err.Error()))
			code = exitUsage
		} else if !reports.options.Passes(outcome.result) {
			code = max(code, exitFailed)
		}
		reports.write(outcome)
		if outcome.err == nil && flags.format == "text" {
			offerWaiver(command, asPath(outcome.path), outcome.result)
		}
	}
	return code, nil
}

type scanFunc func(ctx context.Context, dir string) (*analyzer.Result, error)

type scanOutcome struct {
	path   string
	result *analyzer.Result
	err    error
}

// scanInOrder scans only a few plugins ahead of its reader, so that memory does not grow with their number.
func scanInOrder(ctx context.Context, scan scanFunc, found []analyzer.Found) <-chan func() scanOutcome {
	ordered := make(chan func() scanOutcome, 4*runtime.GOMAXPROCS(0))
	go func() {
		defer close(ordered)
		for _, plugin := range found {
			await := sync.OnceValue(func() scanOutcome {
				if plugin.Err != nil {
					return scanOutcome{path: plugin.Path, err: plugin.Err}
				}
				result, err := scan(ctx, plugin.Path)
				return scanOutcome{plugin.Path, result, err}
			})
			ordered <- await
			go await()
		}
	}()
	return ordered
}

// scanReports sends each outcome to every report, and keeps the first error.
type scanReports struct {
	options report.Options
	writers []report.Writer
	files   []*os.File
	err     error
}

func (r *scanReports) open(format, path string, stdout io.Writer) error {
	// A wrong format must not cost the user the file's old contents.
	if _, err := report.NewWriter(format, io.Discard, r.options); err != nil {
		return err
	}
	out := stdout
	if path != "" {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		out, r.files = file, append(r.files, file)
	}
	options := r.options
	options.Color = useColor(out)
	writer, err := report.NewWriter(format, out, options)
	r.writers = append(r.writers, writer)
	return err
}

// openSummary adds to a GitHub job summary, which the step's other commands may write to as well.
func (r *scanReports) openSummary(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err == nil {
		r.files, r.writers = append(r.files, file), append(r.writers, report.NewSummaryWriter(file, r.options))
	}
	return err
}

func (r *scanReports) write(outcome scanOutcome) {
	for _, writer := range r.writers {
		switch {
		case r.err != nil:
		case outcome.err != nil:
			r.err = writer.Failure(outcome.path, outcome.err)
		default:
			r.err = writer.Result(outcome.result)
		}
	}
}

func (r *scanReports) close() error {
	for _, writer := range r.writers {
		r.err = errors.Join(r.err, writer.Close())
	}
	for _, file := range r.files {
		r.err = errors.Join(r.err, file.Close())
	}
	return r.err
}
