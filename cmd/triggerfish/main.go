// Triggerfish scans, publishes, installs and runs plugins of the Triggerfish agent.
package main

import (
	"os"

	"github.com/triggerfish/triggerfish/internal/cli"
	"github.com/triggerfish/triggerfish/internal/program"
)

func main() {
	program.SetName(os.Args[0])
	os.Exit(cli.Main())
}
