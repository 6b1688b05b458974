package rules

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
)

var filesystem = Rule{
	ID: builtins.Filesystem, Category: "filesystem", Weight: 2,
	Summary: "Files are read or written",
	FiresOn: "Every file and directory API of `Deno`, `node:fs`, and `fetch` of a `file:` URL.",
	Reason:  "The user's files hold their documents and keys, and a written file outlives the plugin.",
	Remedy: "Import the plugin's own data (`import data from \"./data.json\" with { type: \"json\" }`), and take anything else as a tool " +
		"parameter.",
	Before: `export const count = async () => (await Deno.readTextFile("notes.txt")).length;`,
	After:  `export const count = (input: { text: string }) => input.text.length;`,
}
