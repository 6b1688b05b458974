//go:build unix

package machine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/testtools"
	_ "github.com/triggerfish/triggerfish/internal/testtools/nopolicy"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
	"github.com/triggerfish/triggerfish/loader"
	"github.com/triggerfish/triggerfish/publish"
	"github.com/triggerfish/triggerfish/reef"
)

// deaths are the ways in which a machine ends a worker.
var deaths = []func(){
	func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL); select {} },
	func() { fmt.Fprintln(os.Stderr, "fatal error: runtime: out of memory"); os.Exit(2) },
	func() { fmt.Fprintln(os.Stderr, "runtime: failed to create new OS thread"); os.Exit(2) },
}

// doomed is the output of a worker that dies once it has written so many bytes.
type doomed struct{ death, left int }

func (d *doomed) Write(data []byte) (int, error) {
	if len(data) > d.left {
		_, _ = os.Stdout.Write(data[:d.left])
		deaths[d.death]()
	}
	d.left -= len(data)
	return os.Stdout.Write(data)
}

// TestMain is also the worker. Each file in its directory of fates dooms one worker.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "worker" {
		os.Exit(m.Run())
	}
	output := &doomed{left: 1 << 30}
	fates, _ := os.ReadDir(os.Args[2])
	for _, fate := range fates {
		if os.Remove(filepath.Join(os.Args[2], fate.Name())) == nil {
			_, _ = fmt.Sscanf(fate.Name(), "%d-%d-%d", new(int), &output.death, &output.left)
			break
		}
	}
	_ = analyzer.ServeWorker(os.Stdin, output)
}

// A gate returns what it decided, as text.
type gate func(context.Context, *analyzer.Scanner) (string, error)

func gates(t *testing.T) map[string]gate {
	plugin, registry, data := filepath.Join(t.TempDir(), "weather"), t.TempDir(), t.TempDir()
	reeftest.Write(t, plugin, map[string]string{
		"mod.ts": reeftest.Plugin{Code: `import "./lib/a.ts"; import "left";`}.Source(), "lib/a.ts": "export {};",
		"node_modules/left/package.json": `{"main": "pad.js"}`, "node_modules/left/pad.js": "exports.pad = 1;",
	})
	reeftest.Plugin{}.Submit(t, registry)
	reeftest.Plugin{Version: "1.1.0"}.Submit(t, registry)
	_, err := publish.Index(t.Context(), registry, publish.IndexOptions{})
	reeftest.Must(t, err)
	client, err := reef.Open(t.Context(), reef.Options{Registry: registry, DataDir: data})
	reeftest.Must(t, err)
	_, err = client.Install(t.Context(), "weather", reef.InstallOptions{Version: "1.0.0"})
	reeftest.Must(t, err)
	// Without a record, only a scan tells a plugin's version.
	reeftest.Write(t, data, map[string]string{"plugins/local/mod.ts": reeftest.Plugin{Name: "local"}.Source()})
	withClient := func(job func(context.Context, *reef.Client) (string, error)) gate {
		return func(ctx context.Context, scanner *analyzer.Scanner) (string, error) {
			client, err := reef.Open(ctx, reef.Options{Registry: registry, DataDir: data, Scanner: scanner})
			if err != nil {
				return "", err
			}
			return job(ctx, client)
		}
	}
	deno, out := testtools.Deno(t), t.TempDir()
	return map[string]gate{
		"scan": func(ctx context.Context, scanner *analyzer.Scanner) (string, error) {
			found := scanner.Find(ctx, []string{filepath.Join(plugin, "lib", "a.ts")}, analyzer.FindOptions{SkipNonPlugins: true})
			if found[0].Err != nil {
				return "", found[0].Err
			}
			result, err := scanner.Scan(ctx, found[0].Path)
			return reeftest.JSON(result), err
		},
		"publish": func(ctx context.Context, scanner *analyzer.Scanner) (string, error) {
			submission, err := publish.Plugin(ctx, plugin, publish.Options{Out: out, Scanner: scanner})
			if err != nil {
				return "", err
			}
			return submission.Entry.Checksum, nil
		},
		"index": func(ctx context.Context, scanner *analyzer.Scanner) (string, error) {
			report, err := publish.Index(ctx, registry, publish.IndexOptions{Scanner: scanner})
			return reeftest.JSON(report), err
		},
		"list": func(ctx context.Context, scanner *analyzer.Scanner) (string, error) {
			plugins, err := reef.List(ctx, reef.Options{DataDir: data, Scanner: scanner})
			return reeftest.JSON(plugins), err
		},
		"install": withClient(func(ctx context.Context, client *reef.Client) (string, error) {
			installation, err := client.Install(ctx, "weather", reef.InstallOptions{Version: "1.0.0"})
			return reeftest.JSON(installation), err
		}),
		"update": withClient(func(ctx context.Context, client *reef.Client) (string, error) {
			updates, err := client.Updates(ctx)
			return reeftest.JSON(updates), err
		}),
		// The name is wrong, which the loader finds after the scan and before it starts Deno.
		"load": func(ctx context.Context, scanner *analyzer.Scanner) (string, error) {
			plugins, err := loader.New(loader.Options{DataDir: data, Deno: deno, Scanner: scanner})
			if err != nil {
				return "", err
			}
			defer plugins.Close()
			if _, err = plugins.Install(ctx, "other", plugin); machine.Failed(err) {
				return "", err
			}
			return err.Error(), nil
		},
	}
}

// leaveDescriptors opens files until only so many more can be.
func leaveDescriptors(t *testing.T, spare int) (restore func()) {
	var usual syscall.Rlimit
	reeftest.Must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual))
	reeftest.Must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 64, Max: usual.Max}))
	var held []*os.File
	for file, err := os.Open(os.DevNull); err == nil; file, err = os.Open(os.DevNull) {
		held = append(held, file)
	}
	closeAll := func(files []*os.File) {
		for _, file := range files {
			reeftest.Must(t, file.Close())
		}
	}
	closeAll(held[:spare])
	return func() {
		closeAll(held[spare:])
		reeftest.Must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual))
	}
}

func TestAFailureOfTheMachineIsNeverAVerdict(t *testing.T) {
	self, err := os.Executable()
	reeftest.Must(t, err)
	for name, decide := range gates(t) {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(11, 6))
			// try dooms some workers, each to die in its greeting or its first reply.
			try := func(doomed, descriptors int) (string, error) {
				fates := t.TempDir()
				for i := range doomed {
					reeftest.Write(t, fates, map[string]string{fmt.Sprintf("%d-%d-%d", i, random.IntN(len(deaths)), random.IntN(60)): ""})
				}
				scanner := analyzer.New(analyzer.Options{Worker: []string{self, "worker", fates}})
				defer func() { _ = scanner.Close() }()
				if descriptors >= 0 {
					defer leaveDescriptors(t, descriptors)()
				}
				return decide(t.Context(), scanner)
			}
			want, err := try(0, -1)
			reeftest.Must(t, err)
			for _, doomed := range []int{1, 2, 2} {
				if got, err := try(doomed, -1); got != want || err != nil {
					t.Errorf("with %d workers lost: %v\n got %s\nwant %s", doomed, err, got, want)
				}
			}
			if got, err := try(100, -1); !machine.Failed(err) {
				t.Errorf("with every worker lost: %v, and %s", err, got)
			}
			for range 6 {
				spare := random.IntN(16)
				if got, err := try(random.IntN(2), spare); !machine.Failed(err) && (got != want || err != nil) {
					t.Errorf("with %d descriptors: %v\n got %s\nwant %s", spare, err, got, want)
				}
			}
		})
	}
}
