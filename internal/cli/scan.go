package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/report"
)

type scanFlags struct {
	format, output, sarifFile string
	json, strict              bool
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
usage, a PATH that is missing or holds no plugin, or a failure of the machine.`,
		Example: `  triggerfish plugin scan ./weather
  triggerfish plugin scan --strict --json ./weather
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
	addOfflineFlag(command)
	addRootFlag(command)
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.Formats, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func runScan(command *cobra.Command, paths []string, flags scanFlags) error {
	reports := &scanReports{options: report.Options{Strict: flags.strict}}
	err := reports.open(flags.format, flags.output, command.OutOrStdout())
	if err == nil && flags.sarifFile != "" {
		err = reports.open("sarif", flags.sarifFile, nil)
	}
	if err != nil {
		return usageError("%w", err)
	}
	scanner, err := newScanner(command)
	if err != nil {
		return usageError("%w", err)
	}
	defer func() { _ = scanner.Close() }()

	found := scanner.Find(command.Context(), paths, flags.find)
	scan := scanner.Scan
	if len(found) == 1 && found[0].Err == nil && !command.Flags().Changed("root") {
		if result := scanSmall(command.Context(), found[0].Path); result != nil {
			scan = func(context.Context, string) (*analyzer.Result, error) { return result, nil }
		}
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
	}
	if err := reports.close(); err != nil {
		return usageError("writing the report: %w", err)
	}
	return &exitError{code: code}
}

type scanOutcome struct {
	path   string
	result *analyzer.Result
	err    error
}

// scanInOrder scans a few plugins ahead of its reader, so that memory does not grow with their number.
func scanInOrder(ctx context.Context, scan func(context.Context, string) (*analyzer.Result, error), found []analyzer.Found) <-chan chan scanOutcome {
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
