package builtins_test

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/flowtest"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/testtools"
)

func deno(t *testing.T, arguments ...string) []byte {
	t.Helper()
	command := exec.CommandContext(t.Context(), testtools.Deno(t), arguments...)
	command.Env = append(command.Environ(), "DENO_DIR="+t.TempDir(), "DENO_NO_UPDATE_CHECK=1", "NO_COLOR=1")
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return output
}

// membersInDeno returns the names of the members of each of a group of built-ins.
func membersInDeno(t *testing.T, group string, atLeast int) (members map[string][]string) {
	t.Helper()
	output := deno(t, "run", "--no-config", "--no-prompt", "--allow-env", "testdata/members.ts", group)
	if err := json.Unmarshal(output, &members); err != nil || len(members) < atLeast {
		t.Fatalf("found only %d: %v", len(members), err)
	}
	return members
}

func TestTableHasEveryMemberOfDeno(t *testing.T) {
	names := strings.Fields(string(deno(t, "eval", "--no-config", `console.log(Object.getOwnPropertyNames(Deno).join(" "))`)))
	namespaces := regexp.MustCompile(`(?ms)^declare namespace Deno \{.*?^\}`).FindAllString(string(deno(t, "types")), -1)
	declaration := regexp.MustCompile(`(?m)^  (?:export )?(?:function|const|var|let|class|enum) (\w+)`)
	for _, match := range declaration.FindAllStringSubmatch(strings.Join(namespaces, "\n"), -1) {
		names = append(names, match[1])
	}
	if len(names) < 250 {
		t.Fatalf("found only %d members", len(names))
	}
	for _, name := range names {
		if builtins.Named("Deno").Member(name) == nil {
			t.Errorf("the table lacks Deno.%s", name)
		}
	}
}

// The analysis takes a name that the table lacks for the plugin's own on these.
func TestTableHasEveryGlobalAndEveryMethodOfTheLanguage(t *testing.T) {
	for owner, names := range membersInDeno(t, "language", 10) {
		for _, name := range names {
			if builtins.Named(owner).Member(strings.Replace(name, "@", heap.SymbolPrefix, 1)) == nil {
				t.Errorf("the table lacks %s.%s", owner, name)
			}
		}
	}
}

func TestEveryMemberOfNodeHasARowOrIsKnownToBeHarmless(t *testing.T) {
	text, err := os.ReadFile("testdata/harmless.txt")
	if err != nil {
		t.Fatal(err)
	}
	harmless := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		module, names, _ := strings.Cut(line, ": ")
		harmless[module] = append(harmless[module], strings.Fields(names)...)
	}
	resolver := flowtest.Load(t, flowtest.Files{"mod.ts": ""})
	for module, names := range membersInDeno(t, "node", 50) {
		row := builtins.Named("node:" + module)
		if target := resolver.Resolve("mod.ts", "node:"+module, false); row == nil || target.Origin != modules.Builtin {
			t.Errorf("the table or the resolver lacks node:%s", module)
			continue
		}
		names = slices.DeleteFunc(names, func(name string) bool { return row.Member(name) != nil || slices.Contains(harmless[module], name) })
		if row.Rule == "" && len(names) > 0 {
			t.Errorf("give these a row, or add them to testdata/harmless.txt:\n%s: %s", module, strings.Join(names, " "))
		}
	}
}

var update = flag.Bool("update", false, "rewrite members.txt")

func TestMembersAreThoseOfDeno(t *testing.T) {
	want := deno(t, "run", "--no-config", "--no-prompt", "--allow-env", "testdata/replaceable.ts")
	if *update {
		if err := os.WriteFile("members.txt", want, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile("members.txt"); string(got) != string(want) {
		t.Error("members.txt is out of date: run this test with -update")
	}
}

func TestRowsAreWellFormed(t *testing.T) {
	for name, b := range builtins.All() {
		if b == nil {
			t.Errorf("%s is another name for a row that is missing", name)
		} else if strings.Trim(b.Takes, "_tdfmhs") != "" {
			t.Errorf("%s has an unknown role in %q", b.Name, b.Takes)
		}
	}
}
