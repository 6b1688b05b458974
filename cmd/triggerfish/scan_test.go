package main

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/triggerfish/triggerfish/internal/testtools"
)

var update = flag.Bool("update", false, "rewrite the expected output, docs/rules.md and .ci/api.txt")

func TestScanScripts(t *testing.T) {
	t.Parallel()
	deno := testtools.Deno(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "scan"), RequireExplicitExec: true, UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("TRIGGERFISH_DENO", deno)
			env.Setenv("TRIGGERFISH_DATA_DIR", filepath.Join(env.WorkDir, "data"))
			env.Setenv("DENO_DIR", filepath.Join(env.WorkDir, "deno"))
			env.Setenv("DENO_NO_UPDATE_CHECK", "1")
			return os.Mkdir(filepath.Join(env.WorkDir, ".git"), 0o777)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
