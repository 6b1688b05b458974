package syntax_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/testtools"
)

// Each sample says whether Deno runs what it imports, and the real Deno confirms that.
func TestAnImportIsElidedOnlyIfDenoElidesIt(t *testing.T) {
	const from, x = ` from "./side.ts";`, `import { x } from "./side.ts";` + "\n"
	samples := []struct {
		file, text string
		runs       bool
	}{
		{"a.ts", "import {}" + from, true},
		{"a.ts", "import/**/{\n}" + from, true},
		{"a.ts", "import {}" + from + ` export const words = "\x69mport \x69mport ";`, true},
		{"a.ts", x + "declare const y = x;", true},
		{"a.ts", x + `declare const y = \u0078;`, true},
		{"a.ts", x + "declare const y = { x };", true},
		{"a.ts", x + "declare class K extends x {}", true},
		{"a.ts", x + "function f(a = x): void; function f() {}", true},
		{"a.ts", x + "class K { [x](): void; y() {} }", true},
		{"a.ts", x + "namespace N { export const x = 1 } namespace N { export const y = x }", true},
		{"a.ts", x + "declare const y = x; type T<in out U> = U; class K { static accessor = 1; in\n= 2 }", true},
		{"a.ts", x + "class K { m(@x a): void; m() {} }", true},
		{"a.ts", `import { sep as y } from "node:path"; y; import { y as z }` + from + " declare const a = z;", true},
		{"a.ts", x + "declare const y = x;\n/*" + strings.Repeat(" ", syntax.LargeFile) + "*/", true},
		{"a.tsx", "import React" + from, true},
		{"a.tsx", x + "declare const y = <a b={x} />;", true},
		{"a.tsx", "/** @jsx x */ " + x, true},

		{"a.ts", x, false},
		{"a.ts", "import { type T }" + from, false},
		{"a.ts", "import type {}" + from + " // no import here", false},
		{"a.ts", x + "let a: x, b: Array<x.y>, c = 1 as unknown as typeof x, xs = { x: 'x' }.x; // x", false},
		{"a.ts", x + "interface K extends x { [x]: 1 } type T = { [x]: 1 }; let a: (x: 1) => void;", false},
		{"a.ts", x + "export type { x }; export { type x as y };", false},
		{"a.ts", x + `import { sep } from "node:path"; import "node:os"; export const text = sep + "\u0078";`, false},
	}
	dir, script := t.TempDir(), ""
	for i, sample := range samples {
		folder := filepath.Join(dir, fmt.Sprint(i))
		side := fmt.Sprintf("console.log(`ran %d.`); export const x = Object, y = 1; export default 1;", i)
		if err := errors.Join(os.Mkdir(folder, 0o777), os.WriteFile(filepath.Join(folder, "side.ts"), []byte(side), 0o666),
			os.WriteFile(filepath.Join(folder, sample.file), []byte(sample.text), 0o666)); err != nil {
			t.Fatal(err)
		}
		script += fmt.Sprintf("await import('./%d/%s');\n", i, sample.file)
	}
	deno := exec.CommandContext(t.Context(), testtools.Deno(t), "eval", script)
	deno.Dir, deno.Env = dir, []string{"DENO_DIR=" + t.TempDir(), "DENO_NO_UPDATE_CHECK=1"}
	output, err := deno.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for i, sample := range samples {
		tree, fault := syntax.Parse(sample.file, sample.text)
		if fault != nil {
			t.Fatalf("%.200s: %v", sample.text, fault)
		}
		ran, kept := strings.Contains(string(output), fmt.Sprintf("ran %d.", i)), strings.Contains(tree.Code, "./side.ts")
		if ran != sample.runs || kept != sample.runs {
			t.Errorf("%.200s\nDeno ran it: %t; the tree has it: %t", sample.text, ran, kept)
		}
	}
}
