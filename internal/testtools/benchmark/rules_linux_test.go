package benchmark_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/internal/scan/blame"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/flow"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/worker"
	"github.com/triggerfish/triggerfish/internal/scan/rules"
	"github.com/triggerfish/triggerfish/internal/scan/rules/check"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

var textRules = []string{"prompt-injection", "invisible-unicode", "shell-pipeline", "base64", "hardcoded-secret"}

// BenchmarkTextRules divides the time that they take on the corpus, one after another, by the CPU time of its whole scan.
func BenchmarkTextRules(b *testing.B) {
	dir, binary := corpus(b), build(b)
	dirs, _ := filepath.Glob(filepath.Join(dir, "*"))
	var plugins []*blame.Plugin
	for _, dir := range dirs {
		snapshot, err := source.FromDisk(b.Context(), dir, "")
		reeftest.Must(b, err)
		program := modules.Load(b.Context(), snapshot, modules.AnyFile, modules.Packages{}, worker.NewPool(nil))
		gathered, err := facts.Gather(b.Context(), program, flow.Options{})
		reeftest.Must(b, err)
		plugins = append(plugins, blame.Assign(gathered, program, blame.Options{}))
	}
	var texts, scans []time.Duration
	for b.Loop() {
		start := time.Now()
		for _, rule := range rules.All() {
			for _, plugin := range plugins {
				if slices.Contains(textRules, rule.ID) {
					check.Run(rule.Check, plugin, check.Options{})
				}
			}
		}
		texts = append(texts, time.Since(start))
		scan := exec.Command(binary, "plugin", "scan", "--json", dir)
		_ = scan.Run()
		if scan.ProcessState.ExitCode() != 1 {
			b.Fatalf("the scan ended with %v", scan.ProcessState)
		}
		scans = append(scans, scan.ProcessState.UserTime()+scan.ProcessState.SystemTime())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(texts)/float64(time.Millisecond), "ms:text-rules")
	b.ReportMetric(median(texts)/median(scans), "time/scan-cpu")
}
