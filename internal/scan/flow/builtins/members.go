package builtins

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// membersText has a line for each built-in of Deno: its name, and then those of its functions, objects and accessors.
// The table knows only the members that have a rule or a model. `go test -update` writes this from the real Deno.
//
//go:embed members.txt
var membersText string

var realMembers = sync.OnceValue(func() map[string][]string {
	members := map[string][]string{}
	for line := range strings.Lines(membersText) {
		names := strings.Fields(line)
		owner := names[0]
		if known := Named(owner); known != nil {
			owner = known.Name // the table has one row for some that are alike
		}
		members[owner] = append(members[owner], names[1:]...)
		if strings.HasSuffix(owner, ".prototype") {
			members[ClassPrototype] = append(members[ClassPrototype], names[1:]...)
		}
	}
	return members
})

// HasMember reports whether a built-in has a function, an object or an accessor of a name, of its own or by inheritance.
func HasMember(owner, name string) bool {
	return slices.Contains(realMembers()[owner], name) || HasMembers(owner) && name != "constructor" && slices.Contains(realMembers()[ObjectPrototype], name)
}

// HasMembers reports whether owner is a built-in with any such member.
func HasMembers(owner string) bool { return len(realMembers()[owner]) > 0 }
