package loader_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/loader"
)

func TestDenoIsFoundAgainAfterAnUpgrade(t *testing.T) {
	// A package manager keeps each version in a directory of its own, and links to the current one.
	link, oldVersion := filepath.Join(t.TempDir(), "deno"), t.TempDir()
	must(t, os.CopyFS(oldVersion, os.DirFS(filepath.Dir(testtools.Deno(t)))))
	must(t, os.Symlink(filepath.Join(oldVersion, "deno"), link))
	s := newSession(t, "", loader.Options{Deno: link})
	s.install(source{name: "early", body: `return "ok";`})

	must(t, os.RemoveAll(oldVersion))
	_, err := s.Reload(t.Context(), "early")
	wantError(t, err, "needs Deno")

	must(t, os.Remove(link))
	must(t, os.Symlink(testtools.Deno(t), link))
	s.install(source{name: "late", body: `return "ok";`})
	s.wantResult("late", "", "ok")
}

func TestAnOldDenoIsNamed(t *testing.T) {
	for version, want := range map[string]string{
		"2.5.7":  "is Deno 2.5.7, and 2.9.0 or later is needed: install it with `npm install --global deno@",
		"2.10.0": "starting the sandbox: the Deno process ended",
	} {
		deno := filepath.Join(t.TempDir(), "deno")
		writeFile(t, deno, "#!/bin/sh\ncase $1 in eval) echo \"$0\";; -V) echo deno "+version+";; *) exit 1;; esac\n")
		must(t, os.Chmod(deno, 0o700))
		_, err := newSession(t, "", loader.Options{Deno: deno}).snippet("ts", "return 1;")
		wantError(t, err, want)
	}
}
