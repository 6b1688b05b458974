package modules_test

import (
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/worker"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func TestNoInstalledFileIsParsedWhileAPackageIsLacking(t *testing.T) {
	for _, lacks := range []bool{false, true} {
		snapshot := source.FromMemory(map[string][]byte{"mod.ts": nil, "node_modules/lib/index.js": nil})
		packages := modules.Packages{Lacks: func() bool { return lacks }}
		program := modules.Load(t.Context(), snapshot, modules.AnyFile, packages, worker.NewPool(nil))
		file, err := snapshot.File("node_modules/lib/index.js")
		reeftest.Must(t, err)
		if parsed := program.Code(file).Tree != nil; parsed == lacks || program.Entry().Tree == nil {
			t.Errorf("lacking %t: parsed %t", lacks, parsed)
		}
		program.Close()
	}
}
