package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/internal/datadir/atomicfile"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
)

func newLockCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lock DIR",
		Short: "Pin a plugin's packages in deno.lock",
		Long: `Pin the packages that the plugin in DIR imports, or that its deno.json or
package.json names, in DIR/deno.lock. Versions that are installed stay, and so do
those that the lockfile of Deno, npm, pnpm, Yarn or Bun pins.

Deno chooses the other versions. It is given the packages' names and the
overrides alone, and none of the plugin's or a package's code runs. A member of
the workspace is own code: if it lies outside DIR, name the monorepo with --root.`,
		Example: "  triggerfish plugin lock ./weather",
		Args:    expecting("one plugin's directory", cobra.ExactArgs(1)),
	}
	reefCommand(command, func(run *reefRun, args []string) error {
		if err := requirePluginDir(args[0]); err != nil {
			return err
		}
		ctx, stop := untilSignal(command.Context())
		defer stop()
		lock, err := run.options.Scanner.Lock(ctx, args[0])
		if err != nil {
			return err
		} else if lock == nil {
			run.fields["status"] = "current"
			run.say("Nothing to lock: every package of %s is pinned", args[0])
			return nil
		}
		path := filepath.Join(args[0], lockfile.DenoFile)
		if err := atomicfile.Write(path, lock); err != nil {
			return fmt.Errorf("writing %s: %w", path, err)
		}
		run.fields["status"], run.fields["path"] = "written", path
		run.say("Wrote %s", path)
		return nil
	})
	addRootFlag(command)
	addOfflineFlag(command)
	return command
}
