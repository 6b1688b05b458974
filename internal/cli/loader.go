package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/loader"
)

func addLoaderCommands(plugin *cobra.Command) {
	plugin.AddCommand(newServeCommand(), newCallCommand(), newInlineCommand())
}

// sessionFlags are the flags of every command that runs code.
type sessionFlags struct {
	config              string
	taint, channel      levelFlag
	allowPrivateNetwork bool
	secret              secretCommand
	verbose             bool
	logFormat           string
}

func addSessionFlags(command *cobra.Command) *sessionFlags {
	f := &sessionFlags{taint: levelFlag{plugin.Public}, channel: levelFlag{plugin.Restricted}, verbose: true}
	flags := command.Flags()
	flags.StringVar(&f.config, "config", "", "read `FILE` in place of triggerfish.yaml in the data directory")
	flags.Var(&f.taint, "taint", "the session's taint at the start")
	flags.Var(&f.channel, "channel", "withhold results once the taint is above this level")
	flags.BoolVar(&f.allowPrivateNetwork, "allow-private-network", false, "let declared endpoints have private, loopback or link-local addresses")
	flags.Var(&f.secret, "secret-command", "resolve each secret:NAME in the config by running this with NAME as its last argument")
	flags.StringVar(&f.logFormat, "log-format", "text", "text, or json for an audit trail of every load and call")
	addPolicyFlag(command)
	addOfflineFlag(command)
	return f
}

// session is what a command that runs code works with.
type session struct {
	*loader.Loader
	scanner *analyzer.Scanner
	log     *slog.Logger
}

// run gives job a session, and leaves no process behind, even on a signal.
func (f *sessionFlags) run(command *cobra.Command, job func(context.Context, session) error) error {
	asJSON := f.logsJSON()
	if !asJSON && f.logFormat != "text" {
		return usageError("%q is not a log format: use text or json", f.logFormat)
	}
	level := slog.LevelDebug
	if !f.verbose && !asJSON {
		level = slog.LevelWarn
	}
	log, flush := newLogger(command.ErrOrStderr(), level, asJSON)
	defer flush()
	err := f.runSession(command, log, job)
	if err == nil || !asJSON {
		return err
	}
	log.Error("failed", "reason", err.Error()) // so that each line of stderr is a record
	return &exitError{code: exitCode(err, io.Discard)}
}

func (f *sessionFlags) logsJSON() bool { return f.logFormat == "json" }

func (f *sessionFlags) runSession(command *cobra.Command, log *slog.Logger, job func(context.Context, session) error) error {
	scanning, err := scannerOptions(command, loadPolicy)
	if err != nil {
		return err
	}
	if f.logsJSON() {
		scanning.Progress = func(status string) { log.Info("packages", "status", status) }
	}
	scanner := analyzer.New(scanning)
	defer func() { _ = scanner.Close() }()
	options := loader.Options{
		Scanner: scanner, ConfigFile: f.config, Taint: f.taint.String(), Channel: f.channel.String(),
		AllowPrivateNetwork: f.allowPrivateNetwork, Logger: log,
	}
	if f.secret != nil {
		options.Secret = f.secret.lookUp
	}
	plugins, err := loader.New(options)
	if errors.Is(err, fs.ErrNotExist) {
		return usageError("%w", err)
	} else if err != nil {
		return err
	}
	defer plugins.Close()
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return job(ctx, session{plugins, scanner, log})
}

// levelFlag is a classification, in any case.
type levelFlag struct{ plugin.Level }

func (f *levelFlag) Type() string { return "LEVEL" }

func (f *levelFlag) Set(text string) (err error) {
	f.Level, err = plugin.ParseLevel(strings.ToUpper(text))
	return err
}
