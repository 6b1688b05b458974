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
	"github.com/triggerfish/triggerfish/internal/plaintext"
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
}

func addSessionFlags(command *cobra.Command) *sessionFlags {
	f := &sessionFlags{taint: levelFlag{manifest.Public}, channel: levelFlag{manifest.Restricted}}
	flags := command.Flags()
	flags.StringVar(&f.config, "config", "", "read `FILE` in place of triggerfish.yaml in the data directory")
	flags.Var(&f.taint, "taint", "the session's taint at the start")
	flags.Var(&f.channel, "channel", "withhold results once the taint is above this level")
	flags.BoolVar(&f.allowPrivateNetwork, "allow-private-network", false, "let declared endpoints have private, loopback or link-local addresses")
	addOfflineFlag(command)
	return f
}

// run gives job a loader, and leaves no process behind, even on a signal.
func (f *sessionFlags) run(command *cobra.Command, job func(context.Context, *loader.Loader, *analyzer.Scanner) error) error {
	scanner, err := newScanner(command)
	if err != nil {
		return err
	}
	defer func() { _ = scanner.Close() }()
	plugins, err := loader.New(loader.Options{
		Scanner: scanner, ConfigFile: f.config, Taint: f.taint.String(), Channel: f.channel.String(),
		AllowPrivateNetwork: f.allowPrivateNetwork,
		Logger:              slog.New(slog.NewTextHandler(logWriter{command.ErrOrStderr()}, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	if errors.Is(err, fs.ErrNotExist) {
		return usageError("%w", err)
	} else if err != nil {
		return err
	}
	defer plugins.Close()
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return job(ctx, plugins, scanner)
}

// logWriter keeps what plugins log from acting as commands. It gets one whole record a write.
type logWriter struct{ out io.Writer }

func (w logWriter) Write(record []byte) (int, error) {
	_, err := io.WriteString(w.out, plaintext.Lines(string(record)))
	return len(record), err
}

// levelFlag is a classification, in any case.
type levelFlag struct{ manifest.Level }

func (f *levelFlag) Type() string { return "LEVEL" }

func (f *levelFlag) Set(text string) (err error) {
	f.Level, err = manifest.ParseLevel(strings.ToUpper(text))
	return err
}
