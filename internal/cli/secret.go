package cli

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// secretTimeout leaves a person time to unlock a keychain.
const secretTimeout = 30 * time.Second

// secretCommand is a program and its first arguments. No shell runs it, so a secret's name is only ever an argument.
type secretCommand []string

func (c *secretCommand) Type() string   { return "COMMAND" }
func (c *secretCommand) String() string { return strings.Join(*c, " ") }

func (c *secretCommand) Set(text string) (err error) {
	// A path may have spaces.
	if _, err := exec.LookPath(text); err == nil {
		*c = []string{text}
		return nil
	}
	if *c, err = shell.Fields(text, nil); err != nil {
		return fmt.Errorf("it must be one program and its arguments, without pipes or substitutions: %w", err)
	} else if len(*c) == 0 {
		return errors.New("it is empty")
	}
	return nil
}

func (c *secretCommand) lookUp(ctx context.Context, name string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, secretTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, (*c)[0], (*c)[1:]...)
	command.Args, command.WaitDelay = append(command.Args, name), time.Second
	output, err := command.Output()
	secret := strings.TrimRight(string(output), "\r\n")
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", fmt.Errorf("--secret-command did not end within %s", secretTimeout)
	case exited && len(exit.Stderr) > 0:
		return "", fmt.Errorf("--secret-command failed: %w: %s", err, plaintext.Line(plaintext.Cut(strings.TrimSpace(string(exit.Stderr)), 200)))
	// A keychain's helper may leave an agent running that holds the pipe.
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", fmt.Errorf("--secret-command failed: %w", err)
	case secret == "":
		return "", errors.New("--secret-command printed nothing")
	}
	return secret, nil
}
