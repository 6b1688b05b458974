package cli

import (
	"cmp"
	"errors"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/scan/report"
	"github.com/triggerfish/triggerfish/reef"
)

func newInstallCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "install NAME[@VERSION]",
		Short: "Download, scan and install a plugin from the Reef",
		Long: `Download a plugin, check it against its checksum, the scan and its catalog
entry, and put it in the data directory. None of its code runs.

Without a VERSION, the newest release is installed. Over an installed plugin
this is an update, with the guards of "plugin update --apply".`,
		Example: "  triggerfish plugin install weather\n  triggerfish plugin install weather@1.0.0 --registry ./my-reef",
		Args:    expecting("one plugin's name", cobra.ExactArgs(1)),
	}
	var options reef.InstallOptions
	reefCommand(command, func(run *reefRun, args []string) error {
		name, version, pinned := strings.Cut(args[0], "@")
		if err := manifest.CheckName(name); err != nil {
			return usageError("%w", err)
		}
		if _, err := manifest.ParseVersion(version); pinned && err != nil {
			return usageError("%w", err)
		}
		options.Version = version
		client, err := run.open()
		if err != nil {
			return err
		}
		installation, fields, err := run.install(client, name, options)
		maps.Copy(run.fields, fields)
		if err != nil || installation.Kept {
			return err
		}
		if err := run.sayWhatItCanDo(installation.Scan); err != nil {
			return err
		}
		return run.sayHowToEnable(installation.Scan)
	}).addRegistryFlags()
	addGuardFlags(command, &options)
	addOfflineFlag(command)
	return command
}

func addGuardFlags(command *cobra.Command, options *reef.InstallOptions) {
	command.Flags().BoolVarP(&options.Yes, "yes", "y", false, "accept a version that asks for more than the installed one")
	command.Flags().BoolVar(&options.Force, "force", false, "replace a plugin that was edited locally or didn't come from a registry")
}

// install installs one plugin, says how that went, and returns the same as JSON fields.
func (r *reefRun) install(client *reef.Client, name string, options reef.InstallOptions) (*reef.Installation, map[string]any, error) {
	installation, err := showingDownloads(r, func() (*reef.Installation, error) { return client.Install(r.command.Context(), name, options) })
	refusal, refused := errors.AsType[*reef.RefusedError](err)
	if refused {
		installation = &refusal.Installation
	} else if err != nil {
		return nil, map[string]any{"name": name, "status": "failed"}, err
	}
	entry, previous := catalog.Entry(installation.Entry), cmp.Or(installation.Previous, "(unknown version)")
	fields := map[string]any{
		"name": entry.Name, "version": entry.Version, "previousVersion": installation.Previous, "path": installation.Dir,
		"checksum": entry.Checksum, "changes": changesJSON(installation.Changes), "scan": report.JSON(installation.Scan),
	}
	if scan := installation.Scan; len(scan.Findings)+len(scan.Problems)+len(scan.Waived) > 0 && !installation.Kept {
		err = errors.Join(err, r.sayFindings(scan))
	}
	switch {
	case refused && !refusal.NeedsYes && !refusal.NeedsForce:
		fields["status"] = "rejected"
		r.offerWaiver(catalog.ID(entry), installation.Scan)
	case refused:
		fields["status"], fields["needsYes"], fields["needsForce"] = "refused", refusal.NeedsYes, refusal.NeedsForce
		if len(installation.Changes) > 0 {
			r.say("Updating %s from %s to %s would change:", entry.Name, previous, entry.Version)
		}
	case installation.Kept && installation.Previous == entry.Version:
		fields["status"] = "current"
		r.say("%s is already installed in %s", catalog.ID(entry), installation.Dir)
	case installation.Kept:
		fields["status"] = "current"
		r.say("%s@%s is installed, and newer than the registry's latest. To go back, install %s", entry.Name, previous, catalog.ID(entry))
	case installation.Previous == "":
		fields["status"] = "installed"
		r.say("Installed %s in %s", catalog.ID(entry), installation.Dir)
	default:
		fields["status"] = "updated"
		r.say("Updated %s from %s to %s", entry.Name, previous, entry.Version)
	}
	r.sayChanges(installation.Changes)
	return installation, fields, err
}

func (r *reefRun) sayChanges(changes []reef.Change) {
	for _, change := range changes {
		r.say("  %s", report.Change(analyzer.Change{Kind: change.Kind, From: change.From, To: change.To, AsksMore: change.AsksMore}))
	}
}

type changeJSON struct {
	Kind     string `json:"kind"`
	From     string `json:"from,omitempty"`
	To       string `json:"to,omitempty"`
	AsksMore bool   `json:"asksMore"`
}

func changesJSON(changes []reef.Change) []changeJSON {
	out := make([]changeJSON, len(changes))
	for i, change := range changes {
		out[i] = changeJSON(change)
	}
	return out
}
