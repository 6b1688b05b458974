package cli

import (
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/triggerfish/triggerfish/internal/reef/signing"
)

func newKeygenCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "keygen FILE",
		Short: "Make a key to sign a registry's catalog with",
		Long: `Write a minisign secret key to FILE, and its public key to FILE.pub. The secret
key has no password, so that CI can use it: keep it outside the registry.`,
		Example: "  triggerfish reef keygen reef.key\n  triggerfish reef index ./my-reef --sign reef.key",
		Args:    expecting("the name of a new file", cobra.ExactArgs(1)),
	}
	reefCommand(command, func(run *reefRun, args []string) error {
		publicKey, err := signing.Generate(args[0])
		if errors.Is(err, fs.ErrNotExist) {
			return usageError("%w", err)
		} else if err != nil {
			return err
		}
		run.fields["path"], run.fields["key"] = args[0], publicKey
		run.say("Wrote the secret key to %s, and the public key to %[1]s.pub", args[0])
		run.say("Clients give it in their policy, beside the registry's url:")
		run.say("  key: %s", publicKey)
		return nil
	})
	return command
}
