package modules_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func TestWhichDirectoriesAreMembers(t *testing.T) {
	dirs := []string{"p/a", "p/b", "p/b/c", "q/d", "p/.e", "p/node_modules/f"}
	for patterns, want := range map[string]string{
		`"p/*"`: "a b", `"./p/*/"`: "a b", `"p/**"`: "a b c", `"**"`: "a b c d", `"*/*", "!p/a"`: "b d", `"!**/c/**", "p/**"`: "a b",
		`"{p,q}/[a-d]"`: "a b d", `"p/[!a]"`: "b", `"p/.e", "../p/a", "/"`: "e", `"p/{"`: "",
	} {
		onDisk, inMemory := files{"mod.ts": "", "pnpm-workspace.yaml": "packages: [" + patterns + "]"}, map[string][]byte{}
		for _, dir := range dirs {
			onDisk[dir+"/package.json"], onDisk[dir+"/index.js"] = fmt.Sprintf(`{"name": %q}`, dir[len(dir)-1:]), ""
		}
		for name, text := range onDisk {
			inMemory[name] = []byte(text)
		}
		root := t.TempDir()
		reeftest.Write(t, root, onDisk)
		for _, resolver := range []*modules.Resolver{load(t, root, nil).Resolver, modules.NewResolver(source.FromMemory(inMemory), nil)} {
			var found []string
			for _, name := range strings.Fields("a b c d e f") {
				if resolver.Resolve(source.Entry, name, false).Origin == modules.Local {
					found = append(found, name)
				}
			}
			if got := strings.Join(found, " "); got != want {
				t.Errorf("%s: the members are %q, not %q", patterns, got, want)
			}
		}
	}
}

func TestAPublishedPluginIsInNoWorkspace(t *testing.T) {
	for comment, want := range map[string]modules.Origin{"": modules.Unusable, lockfile.NewDeno().Comment(): modules.Remote} {
		root := t.TempDir()
		reeftest.Write(t, root, files{"package.json": `{"workspaces": ["a"]}`, "a/package.json": `{"name": "a"}`, "data/p/mod.ts": comment})
		if got := load(t, filepath.Join(root, "data", "p"), nil).Resolve(source.Entry, "npm:a", false); got.Origin != want {
			t.Errorf("with %q, the import leads to %+v", comment, got)
		}
	}
}
