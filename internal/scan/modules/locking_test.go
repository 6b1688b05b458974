package modules_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/packages/packagetest"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

type files = map[string]string

// locking is a registry and a store, for plugins that are locked.
type locking struct {
	*packagetest.Registry
	store   string
	digests map[string]string
}

func startLocking(t *testing.T) *locking {
	l := &locking{packagetest.Start(t).Use(), t.TempDir(), map[string]string{}}
	l.add("leaf", "1.0.0", "")
	l.add("leaf", "2.0.0", "")
	l.add("tester", "1.0.0", "")
	l.add("mid", "1.0.0", `, "dependencies": {"leaf": "^1.0.0"}`, "leaf")
	l.add("@s/guest", "1.0.0", `, "dependencies": {"former": "npm:leaf@^1.0.0"}, "peerDependencies": {"leaf": "*"}`, "former", "leaf")
	return l
}

// add publishes a package that exports its name and version, and then what it needs in brackets.
func (l *locking) add(name, version, fields string, needs ...string) {
	code := fmt.Sprintf(`module.exports = "%s@%s"`, name, version)
	for _, need := range needs {
		code += fmt.Sprintf(` + "(" + require(%q) + ")"`, need)
	}
	pin := l.Add(files{"package.json": fmt.Sprintf(`{"name": %q, "version": %q%s}`, name, version, fields), "index.js": code})
	l.digests[pin.String()] = pin.Integrity
}

func (l *locking) addNewer() {
	l.add("leaf", "1.1.0", "")
	l.add("leaf", "1.2.0", "")
	l.add("leaf", "2.1.0", "")
	l.add("tester", "1.1.0", "")
	l.add("mid", "1.1.0", `, "dependencies": {"leaf": "^1.0.0"}`, "leaf")
}

// recorded returns a lockfile that a real manager wrote, with this registry's digests.
func (l *locking) recorded(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", "locks", name))
	reeftest.Must(t, err)
	entry := regexp.MustCompile(`(?s)(?:\["(@?[\w/]+)@|"node_modules/(\w+)": \{\s+"version": ")(\d[\d.]+)(.*?")sha512-[^"]+`)
	return entry.ReplaceAllStringFunc(string(text), func(match string) string {
		parts := entry.FindStringSubmatch(match)
		return match[:strings.LastIndex(match, "sha512-")] + l.digests[parts[1]+parts[2]+"@"+parts[3]]
	})
}

func plugin(t *testing.T, content files, imports ...string) (dir string) {
	dir = t.TempDir()
	reeftest.Write(t, dir, content)
	reeftest.Write(t, dir, files{"mod.ts": entryImporting(imports)})
	return dir
}

func (l *locking) lock(t *testing.T, dir string) ([]byte, error) {
	return analyzer.New(analyzer.Options{Store: l.store, Fetch: true}).Lock(t.Context(), dir)
}

// expectLocked locks a plugin, and checks what it then runs, that it stays locked, and that Deno takes the lock as it is.
func (l *locking) expectLocked(t *testing.T, dir string, want ...string) {
	t.Helper()
	writeLock(t, dir, l.store)
	expectBundle(t, l.Registry, loadPinned(t, dir, l.store), want)
	if again, err := l.lock(t, dir); again != nil || err != nil {
		t.Errorf("locking again gives %v\n%s", err, again)
	}
	manifest := reeftest.Files(t, dir)["package.json"]
	run(t, l.Registry, dir, testtools.Deno(t), "install", "--frozen")
	if !strings.Contains(manifest, "file:") { // which Deno cannot follow in this mode
		run(t, l.Registry, dir, testtools.Deno(t), "install", "--frozen", "--entrypoint", "mod.ts")
	}
	removeInstalled(t, dir)
}

func (l *locking) expectRefusal(t *testing.T, dir, want string) {
	t.Helper()
	if lock, err := l.lock(t, dir); lock != nil || err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, not %q\n%s", err, want, lock)
	}
}

func removeInstalled(t *testing.T, dir string) {
	nested, _ := filepath.Glob(filepath.Join(dir, "*", "*", "node_modules"))
	for _, name := range append(nested, filepath.Join(dir, "node_modules")) {
		reeftest.Must(t, os.RemoveAll(name))
	}
}

func TestLockHonoursOverrides(t *testing.T) {
	l := startLocking(t)
	l.addNewer()
	const needs = `{"dependencies": {"mid": "1", "leaf": "^2.0.0"}`
	unchanged := plugin(t, files{"package.json": needs + "}"}, "mid", "leaf")
	stale, err := l.lock(t, unchanged)
	reeftest.Must(t, err)
	l.add("mid", "1.2.0", `, "dependencies": {"leaf": "^1.0.0"}`, "leaf")
	for name, c := range map[string]struct{ fields, pnpm, below, direct string }{
		"npm":          {`"overrides": {"mid": {"leaf": "1.1.0"}}`, "", "leaf@1.1.0", "leaf@2.1.0"},
		"a reference":  {`"overrides": {"leaf": "$leaf"}`, "", "leaf@2.1.0", "leaf@2.1.0"},
		"pnpm":         {`"pnpm": {"overrides": {"mid@>=1>leaf": "npm:tester@1.0.0"}}`, "", "tester@1.0.0", "leaf@2.1.0"},
		"pnpm's file":  {`"private": true`, "overrides: {'leaf@1': 1.0.0}", "leaf@1.0.0", "leaf@2.1.0"},
		"Yarn, direct": {`"resolutions": {"**/leaf": "1.0.0"}`, "", "leaf@1.0.0", "leaf@1.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := plugin(t, files{"package.json": needs + ", " + c.fields + "}", "pnpm-workspace.yaml": c.pnpm}, "mid", "leaf")
			mid := "mid@1.2.0"
			if name != "a reference" { // Deno would keep a lock that was made before the override
				mid = "mid@1.1.0"
				reeftest.Write(t, dir, files{lockfile.DenoFile: string(stale)})
			}
			l.expectLocked(t, dir, "mid: "+mid+"("+c.below+")", "leaf: "+c.direct)
		})
	}
}

func TestLockRefusesWhatNoRegistryServes(t *testing.T) {
	l := startLocking(t)
	decoy := packagetest.Start(t)
	for fields, want := range map[string]string{
		`"overrides": {"leaf": "` + decoy.URL + `/leaf.tgz"}`:          "replaces leaf@1.0.0 with what is not from a registry",
		`"resolutions": {"mid": "file:./mid"}`:                         "replaces mid with what is not from a registry",
		`"pnpm": {"patchedDependencies": {"leaf@1.0.0": "leaf.diff"}}`: "leaf@1.0.0 is patched",
		`"patchedDependencies": {"leaf": "leaf.diff"}`:                 "leaf@1.0.0 is patched",
		`"workspaces": ["leaf"]`:                                       "mid@1.0.0 needs leaf, and Deno would take the registry's",
	} {
		content := files{"package.json": `{"dependencies": {"mid": "1"}, ` + fields + "}", "leaf/package.json": `{"name": "leaf"}`}
		l.expectRefusal(t, plugin(t, content, "mid"), want)
	}
	l.expectRefusal(t, plugin(t, files{"deno.json": `{"links": ["../mid"]}`}, "npm:mid@1"), "--root")
	if asked := decoy.Requests(); len(asked) > 0 {
		t.Errorf("an override's address was asked for %s", asked)
	}
}

func TestLockWritesEveryRangeAsDenoDoes(t *testing.T) {
	l := startLocking(t)
	l.addNewer()
	dependencies := files{}
	for i, versions := range []string{
		"1.x || 2.x", "^1.0.0||^2.0.0", ">=1.1.0", ">=1 <2", ">=1.1.0 <2.0.0", ">=1.0.0 <1.2.0", "1.0.0 - 1.1.0", "1 - 2", "<2",
		">1.0", "<=1.1", "~1", "1.1", ">= 1", "^1.1", "x", "*", "^1.x", "1.1.x", "~1.1.0-rc.1", "1.*", "latest", "=1.1.0",
	} {
		dependencies[fmt.Sprint("n", i)] = "npm:leaf@" + versions
	}
	dir := plugin(t, files{"package.json": reeftest.JSON(map[string]any{"dependencies": dependencies})}, "n12")
	l.expectLocked(t, dir, "n12: leaf@1.1.0")
}

func TestLockKeepsTheFieldsOfOthers(t *testing.T) {
	l, decoy := startLocking(t), packagetest.Start(t)
	l.Serve("/files/odd.tgz", packagetest.Archive(t))
	l.Serve("/odd", []byte(fmt.Sprintf(`{"name": "odd", "dist-tags": {}, "versions": {"1.0.0": {"version": "1.0.0",
		"dist": {"integrity": %q, "tarball": "%s/files/odd.tgz?token=secret"}}}}`,
		l.digests["leaf@1.0.0"], strings.Replace(l.URL, "//", "//me:secret@", 1))))
	before := fmt.Sprintf(`{"version": "5", "future": [12345678901234567890, null], "remote": {"https://a.example/a.ts": "00"},
		"specifiers": {"npm:leaf@1": "1.0.0"}, "npm": {"leaf@1.0.0": {"integrity": %q, "tarball": "%s/leaf.tgz", "future": {"a": 1}}},
		"workspace": {"future": 1, "packageJson": {"future": 2}, "links": {"jsr:@a/b@1.0.0": {}}, "members": {"m": {"future": 3}}}}`,
		l.digests["leaf@1.0.0"], strings.Replace(decoy.URL, "//", "//me:secret@", 1))
	dir := plugin(t, files{lockfile.DenoFile: before, "deno.json": `{"imports": {"odd": "npm:odd@1"}}`}, "npm:leaf@1", "npm:mid@1")
	text, err := l.lock(t, dir)
	reeftest.Must(t, err)
	reeftest.Must(t, json.Unmarshal(text, new(any)))
	compact := strings.Join(strings.Fields(string(text)), "")
	for _, want := range []string{
		`{"version":"5","specifiers":`, `"future":[12345678901234567890,null]`, `"remote":{"https://a.example/a.ts":"00"}`,
		`"tarball":"` + decoy.URL + `/leaf.tgz","future":{"a":1}}`, `"tarball":"` + l.URL + `/files/odd.tgz"`, `"dependencies":["leaf"]}`,
		`"workspace":{"dependencies":["npm:odd@1"],"packageJson":{"future":2},"members":{"m":{"future":3}},` +
			`"links":{"jsr:@a/b@1.0.0":{}},"future":1}`,
	} {
		if !strings.Contains(compact, want) {
			t.Errorf("it lacks %s:\n%s", want, text)
		}
	}
	if asked := decoy.Requests(); len(asked) > 0 || strings.Contains(compact, "secret") {
		t.Errorf("the lock's address was asked for %s, and it is\n%s", asked, text)
	}
}

func TestLockOfAWorkspaceAsksForNoMember(t *testing.T) {
	l := startLocking(t)
	for name, c := range map[string]struct {
		files
		imported string
	}{
		"a range":          {files{"package.json": `{"workspaces": ["p/*"], "dependencies": {"own": "^1.0.0"}}`}, "own"},
		"an alias":         {files{"package.json": `{"workspaces": {"packages": ["./p/**/"]}, "dependencies": {"as": "npm:own@1"}}`}, "as"},
		"workspace:":       {files{"package.json": `{"workspaces": ["p/own"], "dependencies": {"own": "workspace:^"}}`}, "own"},
		"file:":            {files{"package.json": `{"dependencies": {"as": "file:p/own"}}`}, "as"},
		"a link of Deno's": {files{"deno.json": `{"links": ["p/jsr"]}`}, "jsr:@s/own@1"},
		"npm: in code":     {files{"deno.json": `{"workspace": ["p/*"]}`}, "npm:own@1"},
		"jsr: in the map":  {files{"deno.json": `{"workspace": {"members": ["p/*"]}, "imports": {"as": "jsr:@s/own@1"}}`}, "as"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := plugin(t, c.files, c.imported)
			reeftest.Write(t, dir, files{
				"p/own/package.json": `{"name": "own", "version": "1.0.0", "exports": "./main.mjs", "dependencies": {"leaf": "2"}}`,
				"p/own/main.mjs":     `import leaf from "leaf"; export default "mine " + leaf;`,
				"p/jsr/deno.json":    `{"name": "@s/own", "version": "1.0.0", "exports": "./mod.ts", "imports": {"leaf": "npm:leaf@2"}}`,
				"p/jsr/mod.ts":       `import leaf from "leaf"; export default "mine " + leaf;`,
			})
			if c.files["deno.json"] == "" {
				reeftest.Must(t, os.RemoveAll(filepath.Join(dir, "p", "jsr")))
			}
			l.expectLocked(t, dir, c.imported+": mine leaf@2.0.0")
		})
	}
	t.Cleanup(func() {
		if asked := l.Requests(); slices.ContainsFunc(asked, func(path string) bool { return strings.Contains(path, "own") }) {
			t.Errorf("the registry was asked for %s", asked)
		}
	})
}
