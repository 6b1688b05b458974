package cli

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/reef/catalog"
	"github.com/triggerfish/triggerfish/internal/report"
	"github.com/triggerfish/triggerfish/reef"
)

func newInstallCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "install NAME[@VERSION]|./DIR...",
		Short: "Scan and install plugins, from the Reef or from a directory",
		Long: `Download each plugin, check it against its checksum, the scan and its catalog
entry, and put it in the data directory. None of its code runs. One that fails
doesn't stop the others. Your npm registry is asked for advisories against its
packages: malware stops the install, and any other advisory is listed.

Without a VERSION, the newest release is installed. Over an installed plugin
this is an update, with the guards of "plugin update --apply".

An argument with a slash, or ".", is a plugin's directory. It is scanned, bundled
as "plugin publish" would, and installed as a local plugin.

If triggerfish.yaml already gives something to the name, a new plugin needs --yes.

--from takes the place of names. It installs the versions, checksums and pins
that "plugin list --json" showed on another machine, and can be run again.`,
		Example: "  triggerfish plugin install weather tides\n  triggerfish plugin install weather@1.0.0 --pin --registry ./my-reef\n" +
			"  triggerfish plugin install ./weather\n  triggerfish plugin install --from plugins.json",
		Args: func(command *cobra.Command, args []string) error {
			if !command.Flags().Changed("from") {
				return expecting("a plugin's name", cobra.MinimumNArgs(1))(command, args)
			}
			return expecting("no name beside --from", cobra.NoArgs)(command, args)
		},
	}
	var options reef.InstallOptions
	reefCommand(command, func(run *reefRun, args []string) error {
		if len(args) == 0 {
			return run.installFrom(flagText(command, "from"), options)
		}
		return run.installNamed(args, options)
	}).addRegistryFlags()
	command.Flags().BoolVar(&options.Pin, "pin", false, "keep the version through updates, until it is installed without this")
	command.Flags().Var(new(filledFlag), "from", "install what `FILE` lists, as \"plugin list --json\" wrote it; - is standard input")
	addGuardFlags(command, &options)
	addOfflineFlag(command)
	return command
}

// order is one plugin to install.
type order struct {
	name string // or a directory
	reef.InstallOptions
	// cameFrom is the registry that another machine installed the plugin from, if --from names one.
	cameFrom string
}

// isDirectory tells a path from NAME@VERSION by its spelling alone, so that no directory can stand in for a registry's plugin.
func isDirectory(argument string) bool {
	name, _, _ := strings.Cut(argument, "@")
	return name == "." || name == ".." || strings.Contains(filepath.ToSlash(name), "/")
}

func (r *reefRun) installNamed(args []string, options reef.InstallOptions) error {
	var orders []order
	for _, argument := range args {
		if isDirectory(argument) {
			if err := requirePluginDir(argument); err != nil {
				return err
			} else if options.Pin {
				return usageError("--pin is for a registry's plugins: nothing updates the one in %s", argument)
			}
			orders = append(orders, order{name: argument, InstallOptions: options})
			continue
		}
		name, version, hasVersion := strings.Cut(argument, "@")
		if err := plugin.CheckName(name); err != nil {
			return usageError("%w", err)
		}
		if _, err := plugin.ParseVersion(version); hasVersion && err != nil {
			return usageError("%w", err)
		}
		next := order{name: name, InstallOptions: options}
		next.Version = version
		if at := slices.IndexFunc(orders, func(o order) bool { return o.name == name }); at < 0 {
			orders = append(orders, next)
		} else if orders[at].Version != version {
			return usageError("%s is named twice, with different versions", name)
		}
	}
	if slices.ContainsFunc(orders, func(o order) bool { return !isDirectory(o.name) }) {
		if _, err := r.open(""); err != nil {
			return err
		}
	}
	objects, err := r.installAll(orders)
	if len(args) == 1 {
		maps.Copy(r.fields, objects[0])
	} else {
		r.fields["plugins"] = objects
	}
	return err
}

// installAll goes on after a failure, and returns each plugin's JSON fields.
func (r *reefRun) installAll(orders []order) (objects []map[string]any, err error) {
	var failures []error
	var added []*analyzer.Result
	for _, next := range orders {
		installation, fields, err := r.install(next)
		if err == nil && !installation.Kept {
			added, err = append(added, installation.Scan), r.sayWhatItCanDo(installation.Scan)
		}
		objects = append(objects, fields)
		if err != nil {
			fields["error"] = err.Error()
			// A registry that cannot be opened fails each of its plugins alike.
			if !slices.ContainsFunc(failures, func(earlier error) bool { return errors.Is(err, earlier) }) {
				failures = append(failures, err)
			}
		}
	}
	return objects, errors.Join(append(failures, r.sayHowToEnable(added))...)
}

func addGuardFlags(command *cobra.Command, options *reef.InstallOptions) {
	command.Flags().BoolVarP(&options.Yes, "yes", "y", false,
		"accept a plugin that asks for more than the installed one, has another source, or would inherit settings")
	command.Flags().BoolVar(&options.Force, "force", false, "replace a plugin that was edited locally or didn't come from a registry")
}

func (r *reefRun) carryOut(o order) (installation *reef.Installation, err error) {
	ctx := r.command.Context()
	if isDirectory(o.name) {
		return reef.InstallDir(ctx, o.name, r.options, o.InstallOptions)
	}
	client, err := r.registryFor(o)
	if err != nil {
		return nil, err
	}
	r.progress.during(func() { installation, err = client.Install(ctx, o.name, o.InstallOptions) }, r.showDownload)
	return installation, err
}

// install installs one plugin, says how that went, and returns the same as JSON fields.
func (r *reefRun) install(o order) (*reef.Installation, map[string]any, error) {
	installation, err := r.carryOut(o)
	refusal, refused := errors.AsType[*reef.RefusedError](err)
	if refused {
		installation = &refusal.Installation
	} else if err != nil {
		return nil, map[string]any{"name": o.name, "status": "failed"}, err
	}
	entry, previous := installation.Entry, cmp.Or(installation.Previous, "(unknown version)")
	fields := map[string]any{
		"name": cmp.Or(entry.Name, o.name), "version": entry.Version, "previousVersion": installation.Previous, "path": installation.Dir,
		"checksum": entry.Checksum, "changes": append([]analyzer.Change{}, installation.Changes...), "scan": report.JSON(installation.Scan),
		"inherits": append([]string{}, installation.Inherits...), "advisories": installation.Advisories,
	}
	if scan := installation.Scan; len(scan.Findings)+len(scan.Problems)+len(scan.Waived) > 0 && !installation.Kept {
		err = errors.Join(err, r.sayFindings(scan))
	}
	r.sayAdvisories(cmp.Or(entry.Name, o.name), installation.Advisories)
	switch {
	case refused && !refusal.NeedsYes && !refusal.NeedsForce:
		fields["status"] = "rejected"
		if isDirectory(o.name) {
			r.offerSourceWaiver(o.name, installation.Scan)
		} else {
			r.offerWaiver(catalog.ID(entry), installation.Scan)
		}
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
	for _, change := range installation.Changes {
		r.say("  %s", report.Change(change))
	}
	if refused {
		if len(installation.Inherits) > 0 { // the user has to weigh where the inherited keys could go
			err = errors.Join(err, r.sayWhatItCanDo(installation.Scan))
		}
		return installation, fields, err
	}
	if len(installation.Inherits) > 0 {
		r.say("It inherits from triggerfish.yaml: %s", strings.Join(installation.Inherits, ", "))
	}
	if !installation.Scan.OK {
		r.warn(entry.Name + " will not load yet: the waivers for its sources do not hold for the installed file")
		r.offerWaiver(asPath(installation.Dir), installation.Scan)
	}
	r.sayMissingSettings(installation.Scan)
	fields["pinned"] = o.Pin
	if o.Pin {
		r.say("It is pinned: updates leave it as it is.")
	} else if installation.WasPinned {
		r.say("It is no longer pinned. To pin it again, add --pin.")
	}
	return installation, fields, err
}
