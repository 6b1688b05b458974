package modules_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// layout is a plugin's files, and what is asked of them. In testdata/layouts it is written as:
//
//	== TITLE
//	in DIR                      later paths are below DIR, and later imports are made from it
//	has NAME...                 files that export their own names
//	NAME: TEXT                  any other file; a line that starts with a tab continues it
//	link NAME TARGET            a symbolic link
//	import SPECIFIER => FILE    the file that Deno loads, or "none"; also require, or both
//	run NAME => JSON            the default export of a module
//
// A name in "has", or a specifier, may be quoted as in Go. "~" is short for "node_modules".
// A layout with no deno.json gets an empty package.json, without which Deno ignores node_modules.
type layout struct {
	title        string
	files, links map[string]string
	questions    []question
}

type question struct {
	// place is where the question is written, and probe the generated module that asks it.
	place, probe          string
	verb, specifier, want string
	// refused is set by "(refused)" after the file: the plugin must then be kept from loading.
	refused bool
}

const none = "none"

func readLayouts(t *testing.T) (layouts []*layout) {
	names, _ := filepath.Glob("testdata/layouts/*.txt")
	if len(names) == 0 {
		t.Fatal("there are no layouts")
	}
	for _, name := range names {
		text, err := os.ReadFile(name)
		reeftest.Must(t, err)
		var l *layout
		var dir, last string
		for i, line := range strings.Split(strings.ReplaceAll(string(text), "~", "node_modules"), "\n") {
			place := fmt.Sprintf("%s:%d", name, i+1)
			switch verb, rest, _ := strings.Cut(line, " "); {
			case line == "" || verb == "#":
			case line[0] == '\t':
				l.files[last] += "\n" + line[1:]
			case verb == "==":
				l, dir = &layout{title: rest, files: map[string]string{}, links: map[string]string{}}, "."
				layouts = append(layouts, l)
			case verb == "in":
				dir = rest
			case verb == "has":
				for file := range strings.FieldsSeq(rest) {
					file = path.Join(dir, unquoted(file))
					l.files[file] = namesItself(file)
				}
			case verb == "link":
				link, target, _ := strings.Cut(rest, " ")
				l.links[path.Join(dir, link)] = target
			case strings.HasSuffix(verb, ":"):
				last = path.Join(dir, strings.TrimSuffix(verb, ":"))
				l.files[last] = rest
			case verb == "both":
				l.ask(place, dir, "import", rest)
				l.ask(place, dir, "require", rest)
			case verb == "import" || verb == "require" || verb == "run":
				l.ask(place, dir, verb, rest)
			default:
				t.Fatalf("%s: %q starts no line", place, verb)
			}
		}
	}
	return layouts
}

func unquoted(text string) string {
	if plain, err := strconv.Unquote(text); err == nil {
		return plain
	}
	return text
}

func namesItself(name string) string {
	switch extension := path.Ext(name); {
	case extension == ".json":
		return fmt.Sprintf(`{"file": %q}`, name)
	case extension == ".mjs" || extension == ".ts" || extension != ".cjs" && !source.IsInstalled(name):
		return fmt.Sprintf("export const file = %q;", name)
	}
	return fmt.Sprintf("exports.file = %q;", name)
}

func (l *layout) ask(place, dir, verb, line string) {
	specifier, want, _ := strings.Cut(line, " => ")
	probe := path.Join(dir, fmt.Sprint("probe", len(l.questions), ".mjs"))
	q := question{place: place, probe: probe, verb: verb, specifier: unquoted(specifier)}
	q.want, q.refused = strings.CutSuffix(want, " (refused)")
	switch verb {
	case "import":
		l.files[q.probe] = fmt.Sprintf(`import * as found from %q; export default found.file ?? "built-in";`, q.specifier)
	case "require":
		q.probe = strings.TrimSuffix(q.probe, ".mjs") + ".cjs"
		l.files[q.probe] = fmt.Sprintf(`module.exports = require(%q).file ?? "built-in";`, q.specifier)
	case "run":
		l.files[q.probe] = fmt.Sprintf(`import value from "./%s"; export default JSON.stringify(value);`, q.specifier)
	}
	l.questions = append(l.questions, q)
}

// answered returns the questions for which both Deno and a bundle have an answer.
func (l *layout) answered() (list []question) {
	for _, q := range l.questions {
		if q.want != none && !q.refused {
			list = append(list, q)
		}
	}
	return list
}

// write adds a mod.ts, whose default export holds the answers.
func (l *layout) write(t *testing.T) (dir string) {
	var imports, answers strings.Builder
	for i, q := range l.answered() {
		fmt.Fprintf(&imports, "import answer%d from \"./%s\";\n", i, q.probe)
		fmt.Fprintf(&answers, "answer%d, ", i)
	}
	l.files["mod.ts"] = fmt.Sprintf("%sexport default [%s];\n", &imports, &answers)
	if l.files["package.json"]+l.files["deno.json"]+l.files["deno.jsonc"] == "" {
		l.files["package.json"] = "{}"
	}
	dir = t.TempDir()
	reeftest.Write(t, dir, l.files)
	for name, target := range l.links {
		name = filepath.Join(dir, name)
		reeftest.Must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		reeftest.Must(t, os.Symlink(target, name))
	}
	return dir
}
