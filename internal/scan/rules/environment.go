package rules

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
)

var environment = Rule{
	ID: builtins.Environment, Category: "environment", Weight: 2,
	Summary: "Environment variables are used",
	FiresOn: "`Deno.env` and `process.env`.",
	Reason:  "The environment holds the user's other keys and tokens.",
	Remedy: "Take settings from `context.config` in `createExecutor(context)`. The user sets them in `triggerfish.yaml`, where `${NAME}` " +
		"reads a variable.",
	Before: `export const createExecutor = () => () => Deno.env.get("UNITS");`,
	After:  `export const createExecutor = (context) => () => context.config.units;`,
}
