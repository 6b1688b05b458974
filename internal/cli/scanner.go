package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/config"
	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/store"
	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// addOfflineFlag makes a command one that fetches packages.
func addOfflineFlag(command *cobra.Command) {
	command.Flags().Bool("offline", false, "fetch no package, as with $TRIGGERFISH_OFFLINE=1")
}

func addRootFlag(command *cobra.Command) {
	command.Flags().String("root", "", "a monorepo's `DIR`: imports may reach its files, and its lockfile and import map serve")
}

// newScanner returns a scanner that parses in child processes of this binary, as the command's flags say. Close it.
func newScanner(command *cobra.Command) (*analyzer.Scanner, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, machine.Failure(fmt.Errorf("finding this program, to start its parser process: %w", err))
	}
	options := analyzer.Options{Worker: []string{self, workerArgument}}
	if offline, err := command.Flags().GetBool("offline"); err == nil {
		options.Fetch = !offline
	}
	if options.Root, _ = command.Flags().GetString("root"); options.Root != "" {
		if info, err := os.Stat(options.Root); err != nil || !info.IsDir() {
			return nil, usageError("--root %s is not a directory", options.Root)
		}
	}
	// A plugin without packages is scanned even where there is no data directory.
	if dataDir, err := config.DataDir(); err == nil {
		options.Store = store.In(dataDir)
	}
	stderr, start := command.ErrOrStderr(), ""
	if isTerminal(stderr) {
		start = eraseLine
	}
	options.Progress = func(status string) { fmt.Fprintln(stderr, start+plaintext.Line(status)) }
	return analyzer.New(options), nil
}
