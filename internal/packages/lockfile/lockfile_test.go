package lockfile

import (
	"encoding/base64"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func digest(algorithm string, length int) string {
	return algorithm + "-" + base64.StdEncoding.EncodeToString(make([]byte, length))
}

var (
	sha512Digest = digest("sha512", 64)
	jsrDigest    = strings.Repeat("ab", 32)
	withDigests  = strings.NewReplacer("SRI", `"integrity": "`+sha512Digest+`"`, "HEX", `"integrity": "`+jsrDigest+`"`)
)

func npmLock(t *testing.T, version int, packages string) *Lock {
	t.Helper()
	lock, err := ParseNPM(withDigests.Replace(fmt.Sprintf(`{"lockfileVersion": %d, "packages": {%s}}`, version, packages)))
	if err != nil {
		t.Fatal(err)
	}
	return lock
}

func denoLock(t *testing.T, text string) *Lock {
	t.Helper()
	file, err := ParseDeno(withDigests.Replace(text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Lock()
}

func expect(t *testing.T, name string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s:\n got %s\nwant %s", name, text, want)
	}
}

func TestNPMsTree(t *testing.T) {
	for _, version := range []int{2, 3, 4} {
		lock := npmLock(t, version, `"": {"name": "plugin", "version": "1.0.0", SRI},
			"node_modules/@s/a": {"version": "1.0.0", SRI, "dependencies": {"b": "1", "alias": "npm:c@3"},
				"peerDependencies": {"peer": "*"}, "optionalDependencies": {"native": "1"}},
			"node_modules/@s/a/node_modules/b": {"version": "1.0.0", SRI, "dependencies": {"@s/a": "1"}},
			"node_modules/b": {"version": "2.0.0", SRI},
			"node_modules/alias": {"name": "c", "version": "3.0.0", SRI},
			"node_modules/peer": {"version": "4.0.0", SRI},
			"node_modules/native": {"version": "1.0.0", SRI, "optional": true, "os": ["aix"]}`)
		expect(t, "closure", lock.Dirs["node_modules/@s/a"].Closure(), "[@s/a@1.0.0 c@3.0.0 b@1.0.0 peer@4.0.0]")
		expect(t, "the other b", lock.Dirs["node_modules/b"], "b@2.0.0")
		expect(t, "directories", len(lock.Dirs), "6")
	}
}

func TestOnlyWhatARegistryServesIsPinned(t *testing.T) {
	lock := npmLock(t, 3, `"node_modules/kept": {"version": "1.0.0", SRI},
		"node_modules/git": {"version": "1.0.0", SRI, "resolved": "git+ssh://git@host.example/a.git#0"},
		"node_modules/file": {"version": "1.0.0", SRI, "resolved": "file:../a.tgz"},
		"node_modules/link": {"version": "1.0.0", SRI, "link": true},
		"node_modules/bundled": {"version": "1.0.0", SRI, "inBundle": true},
		"node_modules/dev": {"version": "1.0.0", SRI, "dev": true},
		"node_modules/undigested": {"version": "1.0.0"},
		"packages/member": {"name": "member", "version": "1.0.0", SRI},
		"../node_modules/outside": {"version": "1.0.0", SRI}`)
	expect(t, "pinned", lock.Dirs, "map[node_modules/kept:kept@1.0.0]")
	expect(t, "development", lock.Development, "map[node_modules/dev:true]")
}

func TestDenosTree(t *testing.T) {
	for _, version := range []string{"4", "5"} {
		lock := denoLock(t, `{"version": "`+version+`",
			"specifiers": {"npm:@s/a@^1.0.0": "1.0.0", "npm:guest@*": "1.0.0_b@2.0.0", "jsr:@s/j@1": "1.2.0", "npm:gone@1": "1.0.0"},
			"jsr": {"@s/j@1.2.0": {HEX}},
			"npm": {"@s/a@1.0.0": {SRI, "dependencies": ["b@1.0.0", "alias@npm:b@2.0.0", "guest@1.0.0_b@1.0.0", "only"],
				"optionalDependencies": ["native"]},
				"b@1.0.0": {SRI}, "b@2.0.0": {SRI}, "only@1.0.0": {SRI}, "native@1.0.0": {SRI, "os": ["aix"]},
				"guest@1.0.0_b@1.0.0": {SRI, "dependencies": ["b@1.0.0"]}, "guest@1.0.0_b@2.0.0": {SRI, "dependencies": ["b@2.0.0"]}}}`)
		expect(t, "specifiers", lock.Specifiers, "map[jsr:@s/j@1:@s/j@1.2.0 npm:@s/a@1:@s/a@1.0.0 npm:guest:guest@1.0.0]")
		a, guest := lock.Specifiers[Specifier{NPM, "@s/a", "1"}], lock.Specifiers[Specifier{NPM, "guest", AnyVersion}]
		expect(t, "needs", a.Needs, "map[alias:b@2.0.0 b:b@1.0.0 guest:guest@1.0.0 only:only@1.0.0]")
		expect(t, "peers", []any{a.Needs["guest"].Needs, guest.Needs}, "[map[b:b@1.0.0] map[b:b@2.0.0]]")
		expect(t, "directories", []string{a.Dir, guest.Dir},
			"[node_modules/.deno/@s+a@1.0.0/node_modules/@s/a node_modules/.deno/guest@1.0.0_1/node_modules/guest]")
		expect(t, "link", lock.Dirs["node_modules/.deno/@s+a@1.0.0/node_modules/alias"], "b@2.0.0")
	}
}

func TestOtherVersionsOfALockfileAreRefused(t *testing.T) {
	for text, want := range map[string]string{`{"lockfileVersion": 1}`: "is 1, not 2, 3 or 4",
		`{"lockfileVersion": 5}`: "is 5, not 2, 3 or 4", `{}`: "is 0", `{`: "JSON"} {
		if _, err := ParseNPM(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("npm's %s: %v", text, err)
		}
	}
	for text, want := range map[string]string{`{"version": "3"}`: "is 3, not 4 or 5",
		`{"version": "6"}`: "is 6, not 4 or 5", `{}`: "is 1", `{`: "JSON"} {
		if _, err := ParseDeno(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Deno's %s: %v", text, err)
		}
	}
}

func TestNothingThatPassesForAFlagPathOrAddressIsPinned(t *testing.T) {
	pinned := func(name, version string) (count int) {
		for _, lock := range []*Lock{
			npmLock(t, 3, fmt.Sprintf(`"node_modules/a": {"name": %q, "version": %q, SRI}`, name, version)),
			denoLock(t, fmt.Sprintf(`{"version": "5", "npm": {%q: {SRI}}}`, name+"@"+version)),
			denoLock(t, fmt.Sprintf(`{"version": "5", "jsr": {%q: {HEX}}}`, name+"@"+version)),
		} {
			count += min(1, len(lock.Dirs))
		}
		return count
	}
	expect(t, "an ordinary package", pinned("@s/a.b", "1.0.0-rc.1"), "3")
	for _, name := range []string{
		"-g", "--registry=x", ".", "..", "../a", "./a", "/a", "~/a", `C:\a`, "user/repo", "@s/..", "@../a", "@s/a/b", "@s", "file:a",
		"https://host.example/a", "a b", "a\n", "a#b", strings.Repeat("a", 215),
	} {
		expect(t, "the name "+name, pinned(name, "1.0.0"), "0")
	}
	for _, version := range []string{
		"", "latest", "1", "^1.0.0", "-g", "../a", "file:a", "npm:b@1.0.0", "user/repo", "https://host.example/a.tgz", "1.0.0 -g", "1.0.0\n",
		"1.0.0-a.tgz", "1.0.0+a.TAR.GZ", "1.0.0-a/b",
	} {
		expect(t, "the version "+version, pinned("a", version), "0")
	}
}

func TestSpecifiers(t *testing.T) {
	for text, want := range map[string]string{
		"a": "npm:a . true", "/@s/a@^4.0.0/b/c": "npm:@s/a@4 ./b/c true", "a@~4.1.0": "npm:a@4.1 . true", "a@^0.0.3": "npm:a@^0.0.3 . true",
		"a@=1.2.3": "npm:a@1.2.3 . true", "a@latest": "npm:a@latest . true",
		"-g": "npm:-g . false", "a@file:b": "npm:a@file:b . false", "../a": "npm:.. ./a false",
	} {
		specifier, subpath := ParseSpecifier(NPM, text)
		expect(t, text, fmt.Sprintf("%s %s %t", specifier, subpath, specifier.Valid()), want)
	}
}

func TestTheStrongestWholeDigestCounts(t *testing.T) {
	for _, c := range []struct{ registry, integrity, want string }{
		{NPM, digest("sha1", 20), "sha1"},
		{NPM, digest("sha1", 20) + " " + sha512Digest + " " + digest("sha256", 32), "sha512"},
		{NPM, digest("sha512", 20) + " " + digest("sha256", 32), "sha256"},
		{NPM, digest("md5", 16), ""},
		{NPM, "sha512-", ""},
		{NPM, "none-", ""},
		{NPM, jsrDigest, ""},
		{JSR, jsrDigest, "sha256"},
		{JSR, jsrDigest[2:], ""},
		{JSR, sha512Digest, ""},
	} {
		algorithm, _ := Pin{Registry: c.registry, Integrity: c.integrity}.Digest()
		expect(t, c.registry+" "+c.integrity, algorithm, c.want)
	}
	expect(t, "SRI", Pin{Registry: NPM, Integrity: digest("sha1", 20) + " " + sha512Digest}.SRI(), sha512Digest)
}

func TestALockSurvivesAsAComment(t *testing.T) {
	a, b, j := Pin{NPM, "@s/a", "1.0.0", sha512Digest}, Pin{NPM, "b", "2.0.0", sha512Digest}, Pin{JSR, "@s/j", "1.0.0", jsrDigest}
	written := NewDeno()
	written.Add(a, map[string]Pin{"alias": b, "b": b})
	written.Add(b, nil)
	written.Add(j, nil)
	written.Specifiers["npm:@s/a@1.0.0"] = "1.0.0"
	code := "export {};\n" + written.Comment()
	for _, saved := range []string{code, strings.ReplaceAll(code, "\n", "\r\n"), code + "\n"} {
		text, found := InComment(saved)
		if read, err := ParseDeno(text); !found || err != nil || !reflect.DeepEqual(read, written) {
			t.Errorf("%q gives %+v, %v", saved, read, err)
		}
	}
	needs := written.Lock().Specifiers[Specifier{NPM, "@s/a", "1.0.0"}].Needs
	expect(t, "needs", slices.Sorted(maps.Keys(needs)), "[alias b]")
	expect(t, "the alias", needs["alias"], "b@2.0.0")
	if _, found := InComment(code + "export const more = 1;\n"); found {
		t.Error("a comment before the last line was taken")
	}
}
