package publish_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
	"github.com/triggerfish/triggerfish/publish"
)

func TestBundlingCausesNoRefusal(t *testing.T) {
	t.Parallel()
	const helper = "lib/integrations/weather/providers/national/helper.ts"
	// Alone this scores 2, and with a run of 40 letters it is rejected.
	const setting = `export const unused = () => Deno.env.get("CITY");`
	hex := strings.Repeat("0123456789abcdef", 2)
	for name, code := range map[string]string{
		"an emoji":            `console.log("👩\u200D🚀 日本語", ` + "`👩\\u{200D}🚀${1}`); // as in 👩\u200D🚀",
		"Persian":             `console.log({ "می\u200Cخواهم": "می\u200Cخواهم" });`,
		"a byte-order mark":   `console.log("\uFEFFa,b".length, "a\u2060b\u200B");`,
		"a method with types": `const lisp = { eval<T>(x: T) { return x; } }; console.log(lisp.eval<number>(1), Object.keys(lisp));`,
		"joined strings":      `console.log("the admin " + "mode is off", "no ato" + "b(");`,
		"a joined digest":     setting + `console.log("\n` + hex + `" + "-` + hex + `" + "` + hex + `" + "` + hex + `");`,
		"a number":            setting + `console.log(0x` + hex + `_` + hex + `n);`,
		"the path":            setting,
	} {
		content := files{"mod.ts": plugin{Code: `import "./` + strings.Replace(helper, "providers", `\x70roviders`, 1) + `";`}.Source(),
			helper: code}
		submission, bundle := mustPublish(t, content, publish.Options{})
		if len(submission.Warnings) > 0 || strings.ContainsAny(bundle, "\u200B\u200C\u200D\u2060\uFEFF") ||
			strings.Contains(code, "日本語") != strings.Contains(bundle, "日本語") {
			t.Errorf("%s: %q\n%s", name, submission.Warnings, bundle)
		}
		printed := func(dir string) string {
			output, err := exec.CommandContext(t.Context(), testtools.Deno(t), "run", "--no-config", filepath.Join(dir, "mod.ts")).Output()
			reeftest.Must(t, err)
			return string(output)
		}
		if got, want := printed(submission.Dir), printed(sources(t, content)); got != want {
			t.Errorf("%s: the bundle prints %q, and its sources %q", name, got, want)
		}
	}
}

func TestABundleThatTheAgentAcceptsIsNotRespelled(t *testing.T) {
	digest := strings.Repeat("0123456789abcdef", 2)
	_, bundle := mustPublish(t, files{"mod.ts": plugin{Code: `import "./more.ts";`}.Source(),
		"more.ts": `console.log("` + digest + `" + "` + digest + `");`}, publish.Options{})
	if !strings.Contains(bundle, digest+digest) {
		t.Errorf("got\n%s", bundle)
	}
}

func TestBundlingHidesNothingThatTheAuthorWrote(t *testing.T) {
	for _, code := range []string{`console.log({ eval() {} }.eval());`, "console.log(String.raw`👩\u200D🚀`);"} {
		submission, bundle := mustPublish(t, files{"mod.ts": plugin{Code: `import "./more.ts";`}.Source(), "more.ts": code}, publish.Options{})
		if len(submission.Warnings) != 1 || strings.Contains(bundle, `\u`) {
			t.Errorf("%s: %q\n%s", code, submission.Warnings, bundle)
		}
	}
}
