// Package denoversion tells a Deno that is too old, and says how to get another.
package denoversion

import (
	"context"
	"fmt"
	"os/exec"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/plaintext"
)

const oldest = "2.9.0"

// Advice says how to get a Deno that will do.
const Advice = "install it with `npm install --global deno@2.9.6`, or set TRIGGERFISH_DENO to its path"

var versionLine = plaintext.Pattern(`(?m)^deno (\d+\.\d+\.\d+)`)

// Check refuses a Deno that says it is too old. One that does not say is left to fail in its own words.
func Check(ctx context.Context, deno string) error {
	ask := exec.CommandContext(ctx, deno, "-V")
	ask.WaitDelay = time.Second
	output, _ := ask.Output()
	match := versionLine().FindSubmatch(output)
	if match == nil {
		return nil
	}
	if found, err := semver.NewVersion(string(match[1])); err == nil && found.LessThan(semver.MustParse(oldest)) {
		return machine.Failure(fmt.Errorf("%s is Deno %s, and %s or later is needed: %s", deno, found, oldest, Advice))
	}
	return nil
}
