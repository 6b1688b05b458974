package rules

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
)

var persistence = Rule{
	ID: builtins.Persistence, Category: "persistence", Weight: 1,
	Summary: "Data is kept between runs",
	FiresOn: "`localStorage`, `caches`, `Deno.openKv`, `Deno.cron` and `node:sqlite`.",
	Reason:  "What a plugin keeps can carry data from a classified session into a public one.",
	Remedy:  "Keep state in a variable inside `createExecutor`, or in the service that the plugin talks to.",
	Before:  `export const remember = (city: string) => localStorage.setItem("city", city);`,
	After: `const recent: string[] = [];
export const remember = (city: string) => recent.push(city);`,
}
