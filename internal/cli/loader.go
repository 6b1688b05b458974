package cli

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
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
}

func addSessionFlags(command *cobra.Command) *sessionFlags {
	f := &sessionFlags{taint: levelFlag{manifest.Public}, channel: levelFlag{manifest.Restricted}, verbose: true}
	flags := command.Flags()
	flags.StringVar(&f.config, "config", "", "read `FILE` in place of triggerfish.yaml in the data directory")
	flags.Var(&f.taint, "taint", "the session's taint at the start")
	flags.Var(&f.channel, "channel", "withhold results once the taint is above this level")
	flags.BoolVar(&f.allowPrivateNetwork, "allow-private-network", false, "let declared endpoints have private, loopback or link-local addresses")
	flags.Var(&f.secret, "secret-command", "resolve each secret:NAME in the config by running this with NAME as its last argument")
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
	scanner, err := newScanner(command)
	if err != nil {
		return err
	}
	defer func() { _ = scanner.Close() }()
	level := slog.LevelDebug
	if !f.verbose {
		level = slog.LevelWarn
	}
	log, flush := newLogger(command.ErrOrStderr(), level)
	defer flush()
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
type levelFlag struct{ manifest.Level }

func (f *levelFlag) Type() string { return "LEVEL" }

func (f *levelFlag) Set(text string) (err error) {
	f.Level, err = manifest.ParseLevel(strings.ToUpper(text))
	return err
}
