package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/internal/datadir"
	"github.com/triggerfish/triggerfish/internal/datadir/installed"
	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/report"
	"github.com/triggerfish/triggerfish/loader"
)

func newCallCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "call NAME|PATH TOOL",
		Short: "Load a plugin, call one tool and print its result",
		Long: `Call scans and loads one plugin as serve would, with the settings and trust that
triggerfish.yaml gives its name, and calls one of its tools.

A bare name means the installed plugin, if there is one; write ./NAME for a directory.`,
		Example: `  triggerfish plugin call ./weather forecast --input '{"city": "Oslo"}'`,
		Args:    cobra.ExactArgs(2),
	}
	input := command.Flags().String("input", "{}", "the tool's input, as a `JSON` object")
	asJSON := command.Flags().Bool("json", false, "print the exact result and the final taint as JSON")
	flags := addSessionFlags(command)
	command.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "also log each decision, and all that the plugin logs or prints")
	addRootFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := json.Unmarshal([]byte(*input), &map[string]any{}); err != nil {
			return usageError("--input must be a JSON object: %w", err)
		}
		dir, err := pluginToCall(args[0])
		if err != nil {
			return err
		}
		return flags.run(command, func(ctx context.Context, plugins session) error {
			plugin, err := plugins.Load(ctx, dir)
			if rejected, ok := errors.AsType[*loader.RejectedError](err); ok && !flags.logsJSON() {
				rejected.Scan.Path = dir
				if err = report.Text(command.ErrOrStderr(), rejected.Scan, useColor(command.ErrOrStderr())); !*asJSON {
					offerWaiver(command, asPath(dir), rejected.Scan)
				}
				return &exitError{code: exitFailed, cause: err}
			} else if err != nil {
				return err
			}
			result, err := plugins.Call(ctx, registeredName(plugin, args[1]), json.RawMessage(*input))
			switch {
			case err != nil:
				return err
			case *asJSON:
				return plaintext.WriteJSON(command.OutOrStdout(), map[string]string{"result": result, "taint": plugins.Taint()})
			}
			return printResult(command.OutOrStdout(), result)
		})
	}
	return command
}

// pluginToCall returns the directory that a name, a directory or a mod.ts stands for.
func pluginToCall(argument string) (string, error) {
	dirs := []string{argument}
	if filepath.Base(argument) == "mod.ts" {
		dirs = []string{filepath.Dir(argument)}
	} else if plugin.CheckName(argument) == nil {
		dataDir, err := datadir.Default()
		if err != nil {
			return "", err
		}
		dirs = []string{installed.Dir(dataDir, argument), argument}
	}
	for _, dir := range dirs {
		if _, err := os.Lstat(filepath.Join(dir, "mod.ts")); err == nil {
			return dir, nil
		}
	}
	return "", usageError("no plugin found: there is no mod.ts in %s", strings.Join(dirs, " or "))
}

// registeredName accepts a tool's name as the author wrote it, or as an agent sees it.
func registeredName(loaded loader.Plugin, tool string) string {
	for _, registered := range loaded.Tools {
		if registered.Name == tool {
			return tool
		}
	}
	return plugin.RegisteredName(loaded.Name, tool)
}

// printResult escapes what could act as a command, but not the joiners and selectors that emoji and some scripts are written with.
func printResult(out io.Writer, result string) error {
	var text strings.Builder
	start := 0
	for _, match := range regexp.MustCompile(`[^\x00-\x7F\pC\pZ]([\x{200C}\x{200D}\x{FE0E}\x{FE0F}]{1,2})`).FindAllStringSubmatchIndex(result, -1) {
		text.WriteString(plaintext.Lines(result[start:match[2]]) + result[match[2]:match[3]])
		start = match[3]
	}
	text.WriteString(plaintext.Lines(result[start:]))
	_, err := fmt.Fprintln(out, strings.TrimSuffix(text.String(), "\n"))
	return err
}
