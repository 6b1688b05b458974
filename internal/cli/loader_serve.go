package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/internal/server/mcpserver"
)

func newServeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run plugins for an agent, as an MCP server on stdio",
		Long: `Serve loads the installed plugins that triggerfish.yaml enables, each in its own
Deno process, and offers their tools over the Model Context Protocol. The agent
also gets plugin_scan, plugin_install, plugin_reload and plugin_list.

Decisions, and what plugins log, go to stderr.`,
		Example: "  triggerfish plugin serve\n  triggerfish plugin serve --channel INTERNAL --config ./triggerfish.yaml",
		Args:    cobra.NoArgs,
	}
	flags := addSessionFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		// Or else Go would end the program when a client closes its stderr.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		return flags.run(command, func(ctx context.Context, s session) error {
			return mcpserver.Serve(ctx, s.Loader, s.scanner, s.log, command.InOrStdin(), command.OutOrStdout())
		})
	}
	return command
}
