package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/loader"
)

type inlineOutput struct {
	Emitted []loader.Emission `json:"emitted"`
	Taint   string            `json:"taint"`
	Error   string            `json:"error,omitempty"`
}

func newInlineCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "inline FILE.ts|FILE.py",
		Short: "Run a TypeScript or Python snippet in the sandbox",
		Long: `Inline runs a snippet in the same sandbox as a plugin, and prints what it emitted
and the final taint as JSON. The snippet may await at the top level, and gets sdk:
get_user_credential, query_as_user and emitData.

TypeScript is scanned first. Python runs in Pyodide, and is not scanned.`,
		Example: "  triggerfish plugin inline report.ts --name crm --classification CONFIDENTIAL\n" +
			"  triggerfish plugin inline rates.py --endpoint https://api.rates.example",
		Args: cobra.ExactArgs(1),
	}
	var snippet loader.Snippet
	var classification levelFlag
	command.Flags().StringVar(&snippet.Name, "name", "", "use the entry `NAME` under plugins in triggerfish.yaml (default: the file's name)")
	command.Flags().Var(&classification, "classification", "the highest label that the snippet may emit")
	command.Flags().StringArrayVar(&snippet.Endpoints, "endpoint", nil, "let the snippet fetch from `URL`; may be repeated")
	flags := addSessionFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		snippet.File, snippet.Classification = args[0], classification.String()
		if err := readSnippet(&snippet); err != nil {
			return usageError("%w", err)
		}
		return flags.run(command, func(ctx context.Context, plugins session) error {
			emitted, err := plugins.RunSnippet(ctx, snippet)
			output := inlineOutput{Emitted: append([]loader.Emission{}, emitted...), Taint: plugins.Taint()}
			if err != nil {
				output.Error = err.Error()
			}
			// Most snippets are an agent's, and so is a stderr that is no terminal.
			if rejected, ok := errors.AsType[*loader.RejectedError](err); ok && isTerminal(command.ErrOrStderr()) && !flags.logsJSON() {
				offerWaiver(command, asPath(snippet.File), rejected.Scan)
			}
			return errors.Join(err, plaintext.WriteJSON(command.OutOrStdout(), output))
		})
	}
	return command
}

func readSnippet(snippet *loader.Snippet) (err error) {
	if extension := strings.ToLower(filepath.Ext(snippet.File)); extension != ".ts" && extension != ".py" {
		return errors.New(snippet.File + " is neither a .ts nor a .py file")
	}
	for _, endpoint := range snippet.Endpoints {
		if _, err := plugin.ParseEndpoint(endpoint); err != nil {
			return err
		}
	}
	snippet.Code, err = os.ReadFile(snippet.File)
	return err
}
