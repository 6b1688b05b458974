package lockfile

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Workspace is what a plugin's deno.json and package.json ask for. Deno keeps it in the lockfile, to notice a change.
type Workspace struct{ Imports, Dependencies []Specifier }

type dependencyList struct {
	Dependencies []string `json:"dependencies,omitempty"`
}

func listOf(specifiers []Specifier) (list dependencyList) {
	for _, s := range specifiers {
		list.Dependencies = append(list.Dependencies, s.Registry+":"+s.Name+"@"+s.Range)
	}
	slices.Sort(list.Dependencies)
	list.Dependencies = slices.Compact(list.Dependencies)
	return list
}

// File returns the text of a deno.lock. It keeps what the one before it, which may be empty, says of other things than packages.
func (d *Deno) File(workspace Workspace, before string) []byte {
	var file struct {
		*Deno
		Redirects json.RawMessage `json:"redirects,omitempty"`
		Remote    json.RawMessage `json:"remote,omitempty"`
		Workspace struct {
			dependencyList
			PackageJSON dependencyList  `json:"packageJson,omitzero"`
			Members     json.RawMessage `json:"members,omitempty"`
			Links       json.RawMessage `json:"links,omitempty"`
		} `json:"workspace,omitzero"`
	}
	_ = json.Unmarshal([]byte(before), &file) // the caller has refused one that is damaged
	file.Deno, file.Workspace.dependencyList, file.Workspace.PackageJSON = d, listOf(workspace.Imports), listOf(workspace.Dependencies)
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(file) // all of it was JSON before
	return text.Bytes()
}
