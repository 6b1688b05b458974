package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/datadir"
	"github.com/triggerfish/triggerfish/internal/gate"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/report"
)

type waiveFlags struct {
	rules           []string
	reason, expires string
}

func newWaiveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "waive PATH|NAME@VERSION --rule ID --reason TEXT",
		Short: "Accept the findings of a rule that you have reviewed",
		Long: `Scan a plugin, and add a waiver to the policy for each file or package in which
the rule fires. The policy file is created if need be, and keeps its comments.

PATH is a plugin's directory, one of its files, or a snippet for "plugin inline".
NAME@VERSION is a version in the registry. A waiver holds until its file changes.`,
		Example: "  triggerfish plugin waive ./jwt --rule atob --reason \"Decodes a token's header.\"\n" +
			"  triggerfish plugin waive jwt@1.0.0 --rule atob --reason Reviewed. --expires 2099-06-30",
		Args: expecting("one plugin's path, or NAME@VERSION", cobra.ExactArgs(1)),
	}
	var flags waiveFlags
	run := reefCommand(command, func(run *reefRun, args []string) error { return waive(run, args[0], flags) })
	run.addRegistryFlags()
	run.loadPolicy = func(command *cobra.Command) (*policy.Policy, error) {
		path, _ := policy.Find(flagText(command, "policy"), "")
		if path == "" {
			return nil, usageError("there is no data directory to keep the policy in: name a file with --policy")
		}
		draft, _, err := policy.Draft(path)
		return draft, err
	}
	command.Flags().StringSliceVar(&flags.rules, "rule", nil, "the `ID` of the rule; may be repeated")
	command.Flags().StringVar(&flags.reason, "reason", "", "why the findings are harmless, as `TEXT` for the next reader")
	command.Flags().StringVar(&flags.expires, "expires", "", "the last `DATE` on which the waivers hold, as year-month-day")
	addOfflineFlag(command)
	addRootFlag(command)
	return command
}

func (f waiveFlags) check(operator *policy.Policy) error {
	if len(f.rules) == 0 || strings.TrimSpace(f.reason) == "" {
		return errors.New("a waiver needs --rule and --reason")
	}
	for _, id := range f.rules {
		if _, err := operator.KnownRule(id); err != nil {
			return err
		}
	}
	if _, err := policy.ParseDate(f.expires); err != nil && f.expires != "" {
		return fmt.Errorf("--expires: %w", err)
	} else if (policy.Waiver{Expires: f.expires}).HasExpired() {
		return fmt.Errorf("--expires %s is in the past", f.expires)
	}
	return nil
}

func waive(run *reefRun, argument string, flags waiveFlags) error {
	ctx, before := run.command.Context(), (*policy.Policy)(run.scannerOptions.Policy)
	if err := flags.check(before); err != nil {
		return usageError("%w", err)
	}
	subject, err := run.toReview(argument)
	if err != nil {
		return err
	}
	added, scan, err := subject.waive(ctx, run.scannerOptions, nil, flags)
	if err != nil {
		return err
	}
	waived := slices.Clone(scan.Waived)
	lacksWaiver := func(id string) bool {
		return !slices.ContainsFunc(added, func(w policy.Waiver) bool { return w.Rule == id })
	}
	if subject.dir != "" && subject.only == "" && scan.Loadable() && len(scan.Packages) > 0 && slices.ContainsFunc(flags.rules, lacksWaiver) {
		if more, published, err := asPublished(subject).waive(ctx, run.scannerOptions, added, flags); err == nil && len(more) > len(added) {
			added, scan, waived = more, published, append(waived, published.Waived...)
		}
	}
	for _, id := range flags.rules {
		if !slices.ContainsFunc(waived, func(w analyzer.Waived) bool { return w.Rule == id && subject.covers(w.Finding) }) {
			return fmt.Errorf("nothing was waived: %s has no finding of the rule %s", argument, id)
		}
	}
	if len(added) > 0 {
		dataDir, err := datadir.Default()
		if err == nil {
			err = policy.AddWaivers(ctx, before.Name(), dataDir, added)
		}
		if err != nil {
			return fmt.Errorf("nothing was waived: %w", err)
		}
	}
	run.sayWaived(argument, scan, len(added), flags)
	return nil
}

func (r *reefRun) sayWaived(argument string, scan *analyzer.Result, added int, flags waiveFlags) {
	r.fields["added"], r.fields["scan"] = added, report.JSON(scan)
	for _, waived := range scan.Waived {
		if slices.Contains(flags.rules, waived.Rule) {
			r.say("%s:%d:%d: waived: %s [%s]", waived.File, waived.Line, waived.Column, waived.Message, waived.Rule)
		}
	}
	if added == 0 {
		r.say("%s has these waivers already", scan.Policy)
	} else {
		r.say("Added %s to %s", quantity(added, "waiver"), scan.Policy)
	}
	if !scan.OK {
		r.warn(fmt.Sprintf("%s is still rejected, for %s", argument, strings.Join(gate.FiredRules(scan), ", ")))
	}
}
