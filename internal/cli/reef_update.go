package cli

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/internal/datadir"
	"github.com/triggerfish/triggerfish/internal/datadir/installed"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/report"
	"github.com/triggerfish/triggerfish/reef"
)

func newUpdateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "update [NAME...]",
		Short: "List newer versions of installed plugins, or install them",
		Long: `List the installed plugins that have a newer version. Nothing changes without --apply.

--apply installs them and shows how each differs. A version that asks for more
(a new host, trusted, another classification, a newly fired rule, a tool that
newly claims to be harmless) needs --yes. So does one from another registry, and
any update of a plugin that asks for trust.
A plugin that was edited locally, or didn't come from a registry, needs --force.
One that is refused or fails keeps its version, and the others go on.
One that was installed with --pin, or from a directory, stays as it is.`,
		Example: "  triggerfish plugin update --refresh\n  triggerfish plugin update weather --apply --yes",
	}
	var apply bool
	var options reef.InstallOptions
	reefCommand(command, func(run *reefRun, names []string) error { return updatePlugins(run, names, apply, options) }).addRegistryFlags()
	command.Flags().BoolVar(&apply, "apply", false, "install the newer versions")
	addOfflineFlag(command)
	addGuardFlags(command, &options)
	return command
}

func updatePlugins(run *reefRun, names []string, apply bool, options reef.InstallOptions) error {
	if dirs := directoriesOf(names); len(dirs) > 0 {
		for _, name := range slices.Sorted(maps.Keys(dirs)) {
			run.say("%s is a local plugin, so no registry has updates for it. To update it, install %s again.", name, dirs[name])
		}
		run.fields["updates"], run.fields["pinned"] = []any{}, []any{}
		return nil
	}
	client, err := run.open("")
	if err != nil {
		return err
	}
	updates, err := client.Updates(run.command.Context(), names...)
	if err != nil {
		return err
	}
	var available []reef.Update
	var edited []string
	held := []any{}
	for _, update := range updates {
		if update.Warning != "" {
			run.warn(update.Warning)
			if update.LocalWork != "" {
				edited = append(edited, update.Name)
			}
		}
		if update.Available {
			available = append(available, update)
		} else if update.Held {
			held = append(held, map[string]any{"name": update.Name, "version": update.Installed, "latest": update.Latest})
			run.say("%s is pinned at %s, and %s is out. To move on, install it again without --pin.", update.Name, update.Installed, update.Latest)
		}
	}
	objects := make([]map[string]any, len(available))
	for i, update := range available {
		objects[i] = map[string]any{"name": update.Name, "previousVersion": update.Installed, "version": update.Latest, "status": "available"}
	}
	run.fields["updates"], run.fields["pinned"] = objects, held
	switch {
	case len(available)+len(held) == 0 && len(edited) > 0:
		run.say("Nothing newer is out, but these are not as they were installed: %s. Nothing was changed.", strings.Join(edited, ", "))
	case len(available)+len(held) == 0:
		run.say("No updates for %s.", report.Count(len(updates), "installed plugin"))
	case apply:
		return run.applyUpdates(available, objects, options)
	case len(available) > 0:
		run.listUpdates(available)
	}
	return nil
}

// directoriesOf returns the directory that each named plugin, or each installed one, was installed from.
// It is empty if any came from elsewhere, since only then is there a registry to ask.
func directoriesOf(names []string) map[string]string {
	dataDir, err := datadir.Default()
	if err != nil {
		return nil
	}
	if len(names) == 0 {
		names, _ = installed.Names(dataDir) // Updates reports what is wrong
	}
	dirs := map[string]string{}
	for _, name := range names {
		record, _ := installed.ReadRecord(installed.Dir(dataDir, name))
		if record == nil || record.Directory == "" || plugin.CheckName(name) != nil {
			return nil
		}
		dirs[name] = record.Directory
	}
	return dirs
}

func (r *reefRun) listUpdates(updates []reef.Update) {
	rows := [][]string{{"NAME", "INSTALLED", "LATEST"}}
	for _, update := range updates {
		if update.LocalWork != "" {
			r.warn(update.Name + " " + update.LocalWork + ", so updating it needs --force")
		}
		rows = append(rows, []string{update.Name, cmp.Or(update.Installed, "-"), update.Latest})
	}
	r.table(rows)
	r.say("")
	r.say("Nothing was changed. To install, run this again with --apply.")
}

// applyUpdates goes on after a failure, and adds the outcome of each update to its JSON object.
func (r *reefRun) applyUpdates(updates []reef.Update, objects []map[string]any, options reef.InstallOptions) (failures error) {
	for i, update := range updates {
		_, fields, err := r.install(order{name: update.Name, InstallOptions: options})
		maps.Copy(objects[i], fields)
		if err != nil {
			objects[i]["error"], failures = err.Error(), errors.Join(failures, err)
		}
	}
	return failures
}
