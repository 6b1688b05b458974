package builtins

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

var apiPattern = plaintext.Pattern(`^(node:[\w/]+|[\w$]+)(\.[\w$]+)*(\.[\w$]*\*)?$`)

// Resolve returns the usual spelling of a global, a module of Node or a member of one, as heap.APINames has it.
func Resolve(api string) (string, error) {
	if !apiPattern().MatchString(api) {
		return "", errors.New("write a global or a module of Node, and its members after dots, as in fetch, console.* or node:crypto.createHash")
	}
	path := strings.Split(api, ".")
	if slices.Contains(path, "prototype") {
		return "", errors.New("the methods of values cannot be told apart by a scan; use a text rule")
	}
	at := Named(path[0])
	if at == nil {
		return "", fmt.Errorf("%s is neither a global of Deno nor a module such as node:fs; to forbid a package, use deny_packages", path[0])
	}
	for i, name := range path[1:] {
		switch member, isFamily := at.Member(name), strings.HasSuffix(name, "*"); {
		case member != nil && !isFamily:
			at = member
		case at.Name == Global:
			return "", fmt.Errorf("%s is no global of Deno", name)
		case at.Traits&heap.Listed != 0 && !isFamily:
			return "", fmt.Errorf("%s has no member %s", at.Name, name)
		default:
			return at.Name + "." + strings.Join(path[i+1:], "."), nil
		}
	}
	return at.Name, nil
}

// Matches reports whether a built-in's name is one that a result of Resolve stands for.
func Matches(api, name string) bool { return heap.APINames{api}.Match(name) }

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
	return slices.Contains(realMembers()[owner], name) ||
		HasMembers(owner) && name != "constructor" && slices.Contains(realMembers()[ObjectPrototype], name)
}

// HasMembers reports whether owner is a built-in with any such member.
func HasMembers(owner string) bool { return len(realMembers()[owner]) > 0 }
