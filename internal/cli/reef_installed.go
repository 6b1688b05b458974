package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/internal/datadir"
	"github.com/triggerfish/triggerfish/internal/server/config"
	"github.com/triggerfish/triggerfish/reef"
)

func newListCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "list",
		Short: "List the installed plugins",
		Long: `List the plugins in the data directory, with the classification and trust they
would run with, and whether mod.ts still matches its recorded hash. Each is
scanned, never run. One that would not load is listed with the reason, and so
is one that the registry's catalog, as last fetched, has yanked.

"plugin install --from" installs what --json shows on another machine.`,
		Example: "  triggerfish plugin list\n  triggerfish plugin list --json",
		Args:    cobra.NoArgs,
	}
	installedCommand(command, listInstalled)
	return command
}

// installedCommand is reefCommand for a job that holds the installed plugins to the config and the policy.
func installedCommand(command *cobra.Command, job func(*reefRun) error) *reefRun {
	run := reefCommand(command, func(run *reefRun, _ []string) error {
		if _, err := os.Stat(run.options.Config); err != nil && run.options.Config != "" {
			return usageError("%w", err)
		}
		return job(run)
	})
	command.Flags().StringVar(&run.options.Config, "config", "", "the configuration `FILE` (default triggerfish.yaml in the data directory)")
	addPolicyFlag(command)
	return run
}

func listInstalled(run *reefRun) error {
	plugins, err := reef.List(run.command.Context(), run.options)
	if err != nil {
		return err
	}
	rows := [][]string{{"NAME", "VERSION", "CLASSIFICATION", "TRUST", "ENABLED", "SOURCE", "INTEGRITY", ""}}
	for _, p := range plugins {
		enabled := "no"
		if p.Enabled {
			enabled = "yes"
		}
		version, classification, trust := cmp.Or(p.Version, "-"), cmp.Or(p.Classification, "-"), cmp.Or(p.Trust, "-")
		rows = append(rows, []string{p.Name, version, classification, trust, enabled, p.Source, p.Integrity, marks(p)})
	}
	run.fields["plugins"] = append([]reef.Plugin{}, plugins...)
	if len(plugins) == 0 {
		run.say("No plugins are installed.")
	} else {
		run.table(rows)
	}
	return nil
}

func marks(p reef.Plugin) string {
	var list []string
	if p.Pinned {
		list = append(list, "pinned")
	}
	if p.Yanked != "" {
		list = append(list, "yanked: "+p.Yanked)
	}
	if p.Broken != "" {
		list = append(list, "broken: "+p.Broken)
	}
	return strings.Join(list, "; ")
}

func newRemoveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove an installed plugin",
		Long: `Delete a plugin's directory from the data directory. If it holds anything that a
registry cannot give back, such as edits or a local plugin, that needs --force. If
the directory is a link, only the link is removed. triggerfish.yaml is left as it is.`,
		Example: "  triggerfish plugin remove weather",
		Args:    expecting("one plugin's name", cobra.ExactArgs(1)),
	}
	force := command.Flags().Bool("force", false, "remove it even if it was edited locally or didn't come from a registry")
	reefCommand(command, func(run *reefRun, args []string) error {
		run.fields["name"] = args[0]
		remove := reef.Remove
		if *force {
			remove = reef.ForceRemove
		}
		if err := remove(command.Context(), args[0], run.options); err != nil {
			if work, ok := errors.AsType[*reef.LocalWorkError](err); ok {
				run.fields["needsForce"], run.fields["lost"] = true, append([]string{}, work.Lost...)
			}
			return err
		}
		run.say("Removed %s", args[0])
		run.warnOfLeftovers(args[0])
		return nil
	})
	return command
}

// warnOfLeftovers says nothing of a config that cannot be read, which gives no plugin anything.
func (r *reefRun) warnOfLeftovers(name string) {
	dataDir, err := datadir.Default()
	if err != nil {
		return
	}
	path := config.DefaultPath(dataDir)
	if file, err := config.Load(path); err == nil && file.Holds(name) {
		r.warn(fmt.Sprintf("%s still holds settings under plugins.%s, which the next plugin to take that name would get: delete them",
			path, name))
	}
}
