package cli

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

var (
	//go:embed starter/mod.ts
	starter string
	//go:embed starter/triggerfish.d.ts
	starterTypes []byte
)

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init NAME",
		Short:   "Create a small plugin in ./NAME to start from",
		Example: "  triggerfish plugin init greeter\n  triggerfish plugin call ./greeter greet --input '{\"name\": \"Ada\"}'",
		Args: func(_ *cobra.Command, names []string) error {
			if len(names) != 1 {
				return errors.New("give the new plugin one name")
			}
			return plugin.CheckName(names[0])
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, names []string) error {
			name := names[0]
			if err := os.Mkdir(name, 0o777); err != nil && !isEmptyDir(name) {
				if errors.Is(err, fs.ErrExist) {
					return fmt.Errorf("./%s already exists: choose another name, or move it away", name)
				}
				return err
			}
			if err := os.WriteFile(filepath.Join(name, "triggerfish.d.ts"), starterTypes, 0o666); err != nil {
				return err
			}
			entry := filepath.Join(name, source.Entry)
			if err := os.WriteFile(entry, []byte(strings.Replace(starter, "PLUGIN_NAME", name, 1)), 0o666); err != nil {
				return err
			}
			_, err := fmt.Fprintf(command.OutOrStdout(),
				"Created %s. Next:\n  triggerfish plugin scan --strict ./%s\n  triggerfish plugin call ./%[2]s greet\n", entry, name)
			return err
		},
	}
}

func isEmptyDir(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}
