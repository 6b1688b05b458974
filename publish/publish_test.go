package publish_test

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/gate"
	"github.com/triggerfish/triggerfish/internal/testtools"
	_ "github.com/triggerfish/triggerfish/internal/testtools/nopolicy"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
	"github.com/triggerfish/triggerfish/publish"
)

type (
	plugin = reeftest.Plugin
	files  = map[string]string
)

func sources(t *testing.T, content files) string {
	dir := filepath.Join(t.TempDir(), "weather")
	reeftest.Write(t, dir, content)
	return dir
}

func mustPublish(t *testing.T, content files, options publish.Options) (submission *publish.Submission, modTS string) {
	t.Helper()
	if options.Out == "" {
		options.Out = t.TempDir()
	}
	submission, err := publish.Plugin(t.Context(), sources(t, content), options)
	reeftest.Must(t, err)
	return submission, reeftest.Files(t, submission.Dir)["mod.ts"]
}

func TestMetadataIsTheSharedFormat(t *testing.T) {
	p := plugin{Endpoints: []string{"https://a.example/v1"}}
	submission, _ := mustPublish(t, files{"mod.ts": p.Source()}, publish.Options{Author: "Zoë", Tags: []string{"sky", " rain ", "sky", ""}})
	written := reeftest.Files(t, submission.Out)
	var got map[string]any
	reeftest.Must(t, json.Unmarshal([]byte(written["plugins/weather/1.0.0/metadata.json"]), &got))
	want := p.Entry()
	want["author"], want["tags"], want["publishedAt"] = "Zoë", []string{"sky", "rain"}, submission.Entry.PublishedAt
	if reeftest.JSON(got) != reeftest.JSON(want) || len(written) != 2 {
		t.Errorf("wrote %v\nwant %v", written, want)
	}
}

func TestASingleFileIsCopiedByteForByte(t *testing.T) {
	source := plugin{Code: "// Wetter, 天気"}.Source()
	for name, content := range map[string]files{
		"plain":            {"mod.ts": source},
		"CRLF":             {"mod.ts": strings.ReplaceAll(source, "\n", "\r\n")},
		"BOM":              {"mod.ts": "\uFEFF" + source},
		"beside a test":    {"mod.ts": source, "mod_test.ts": `import "./mod.ts";`, "README.md": "Hello"},
		"with a built-in":  {"mod.ts": source + `import { join } from "node:path"; join("a");`},
		"with outer types": {"mod.ts": source + `import type { Context } from "../../types.ts";`},
	} {
		submission, modTS := mustPublish(t, content, publish.Options{})
		if modTS != content["mod.ts"] || submission.Entry.Checksum != reeftest.Checksum(modTS) || submission.Bundled != nil {
			t.Errorf("%s: published %q as %+v", name, modTS, submission.Entry)
		}
		if warned := len(submission.Warnings) > 0; warned != (name == "BOM") {
			t.Errorf("%s: warnings %q", name, submission.Warnings)
		}
	}
}

func TestBundles(t *testing.T) {
	t.Parallel()
	const use = `import { unit } from "./lib/units.ts"; export const probe = unit;`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plugin{Code: `export const probe = "°C";`}.Source())
	reeftest.Must(t, err)
	_, afterManifest, _ := strings.Cut(plugin{}.Source(), "};\n")
	for name, content := range map[string]files{
		"a helper": {"mod.ts": plugin{Code: use}.Source(), "lib/units.ts": `export const unit: string = "°C";`},
		"a warning": {"mod.ts": plugin{Code: use}.Source(),
			"lib/units.ts": `export const unit = "°C"; export const home = () => Deno.env.get("HOME"); globalThis.home = home;`},
		"JSON": {"mod.ts": plugin{Code: `import units from "./units.json" with { type: "json" }; export const probe = units.warm;`}.Source(),
			"units.json": `{"warm": "°C"}`},
		"a package": {"mod.ts": plugin{Code: `import { unit } from "units"; export const probe = unit;`}.Source(),
			"node_modules/units/package.json": `{"main": "index.js"}`, "node_modules/units/index.js": `exports.unit = "°C";`},
		"lazy": {"mod.ts": plugin{Code: `export const probe = (await import("./lib/units.ts")).unit;`}.Source(),
			"lib/units.ts": `export const unit = "°C";`},
		"only types": {"mod.ts": plugin{Code: `import { Unit } from './types.ts'; export const probe: Unit = "°C";`}.Source(),
			"types.ts": `export type Unit = string;`},
		"UTF-16": {"mod.ts": utf16},
		"a re-exported manifest": {
			"mod.ts": `export { manifest } from "./about.ts"; export const probe = "°C";` + afterManifest,
			"about.ts": `const name = "weather"; ` +
				`export const manifest = { name, version: "1.0.0", description: "Météo", classification: "INTERNAL" } as const;`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			submission, modTS := mustPublish(t, content, publish.Options{})
			again, _ := mustPublish(t, content, publish.Options{})
			if again.Entry.Checksum != reeftest.Checksum(modTS) || submission.Bundled == nil {
				t.Errorf("from another directory the checksum is %s, for:\n%s", again.Entry.Checksum, modTS)
			}
			was := submission.Scan
			now, err := analyzer.New(analyzer.Options{}).Scan(t.Context(), submission.Dir)
			reeftest.Must(t, err)
			if !now.Loadable() || !slices.Equal(gate.FiredRules(now), gate.FiredRules(was)) ||
				!reflect.DeepEqual(now.Manifest, was.Manifest) || !reflect.DeepEqual(now.Tools, was.Tools) {
				t.Errorf("the sources gave %+v\nthe bundle gives %+v", was, now)
			}

			// The agent's own loader imports the file as it is.
			reeftest.Write(t, submission.Dir, files{"probe.ts": `import { probe } from "./mod.ts"; console.log(probe);`})
			deno := exec.Command(testtools.Deno(t), "run", "--no-config", "--no-remote", "--no-npm", "probe.ts")
			deno.Dir, deno.Env = submission.Dir, []string{"DENO_DIR=" + t.TempDir(), "DENO_NO_UPDATE_CHECK=1"}
			if output, err := deno.CombinedOutput(); string(output) != "°C\n" {
				t.Errorf("Deno says %s (%v), for:\n%s", output, err, modTS)
			}
		})
	}
}

func TestNothingIsWrittenForABadPlugin(t *testing.T) {
	for want, content := range map[string]files{
		"(eval)":         {"mod.ts": plugin{}.Source(), "unused.ts": `eval("1")`},
		"(unscannable)":  {"mod.ts": plugin{Code: `import "./missing.ts";`}.Source()},
		"../x":           {"mod.ts": plugin{Version: "../x"}.Source()},
		"other":          {"mod.ts": plugin{Name: "other"}.Source()},
		"createExecutor": {"mod.ts": strings.Replace(plugin{}.Source(), "createExecutor", "create", 1)},
	} {
		out := t.TempDir()
		_, err := publish.Plugin(t.Context(), sources(t, content), publish.Options{Out: out})
		reeftest.WantError(t, err, want)
		if _, ok := errors.AsType[*publish.RejectedError](err); !ok || len(reeftest.Files(t, out)) > 0 {
			t.Errorf("%v wrote %v", err, reeftest.Files(t, out))
		}
	}
}

func TestAVersionIsNeverOverwritten(t *testing.T) {
	out, content := t.TempDir(), files{"mod.ts": plugin{}.Source()}
	plugin{}.Submit(t, out)
	before := reeftest.Files(t, out)
	again, _ := mustPublish(t, content, publish.Options{Out: out, Author: "someone else"})
	if !again.Kept || again.Entry.Author != "unknown" || len(again.Warnings) != 1 {
		t.Errorf("the same bytes gave %+v", again)
	}
	_, err := publish.Plugin(t.Context(), sources(t, files{"mod.ts": plugin{Code: "// more"}.Source()}), publish.Options{Out: out})
	reeftest.WantError(t, err, "weather@1.0.0 already exists")
	if after := reeftest.Files(t, out); !maps.Equal(after, before) {
		t.Errorf("the registry became %v", after)
	}

	reeftest.Must(t, os.Remove(filepath.Join(again.Dir, "metadata.json")))
	if completed, _ := mustPublish(t, content, publish.Options{Out: out}); completed.Kept || len(reeftest.Files(t, out)) != 2 {
		t.Errorf("without metadata.json: %+v", completed)
	}
}

func TestOfRivalPublishersOneWins(t *testing.T) {
	out, winners := t.TempDir(), make(chan string, 8)
	var group errgroup.Group
	for i := range cap(winners) {
		dir := sources(t, files{"mod.ts": plugin{Code: strings.Repeat(";", i)}.Source()})
		group.Go(func() error {
			submission, err := publish.Plugin(t.Context(), dir, publish.Options{Out: out})
			if err == nil {
				winners <- submission.Entry.Checksum
			}
			return err
		})
	}
	reeftest.WantError(t, group.Wait(), "never overwritten")
	if report := index(t, out); len(winners) != 1 || !report.OK() || report.Verdicts[0].Entry.Checksum != <-winners {
		t.Errorf("%d winners, and the index says %+v", len(winners), report)
	}
}

func TestAComputedImportOfHelpersIsRefused(t *testing.T) {
	source := plugin{Code: "export const words = (language: string) => import(`./${language}.ts`);"}.Source()
	_, err := publish.Plugin(t.Context(), sources(t, files{"mod.ts": source, "en.ts": "export {};"}), publish.Options{Out: t.TempDir()})
	if err == nil || !strings.Contains(err.Error(), "mod.ts:9 imports a computed name") {
		t.Errorf("got %v", err)
	}
}
