package analyzer

import (
	"cmp"
	"context"
	"fmt"

	"github.com/triggerfish/triggerfish/internal/packages/advisory"
	"github.com/triggerfish/triggerfish/internal/packages/fetch"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/treecache"
	"github.com/triggerfish/triggerfish/internal/scan/parse/worker"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/internal/scan/text/intent"
)

// job is one attempt to scan one plugin.
type job struct {
	*Scanner
	pool     *worker.Pool
	session  *fetch.Session
	snapshot *source.Snapshot
	// path is the plugin's directory as it was given, and dir says what that is named.
	path, dir string
	inspect   inspection
}

// inspection looks at a plugin after its analysis, while its files can still be read.
type inspection func(*source.Snapshot, *modules.Program)

// run returns nothing if the session lacks packages.
func (j *job) run(ctx context.Context) (*Result, error) {
	go intent.Prepare() // beside the parse
	j.snapshot.Claim = j.rooms.Claim(ctx)
	defer j.snapshot.Claim.Release()
	defer j.snapshot.Seal()
	packages := modules.Packages{Archives: j.session.Open, Trees: treecache.Cache(j.options.Store), Lacks: j.session.Lacks}
	isRoot := func(name string) bool { return !source.IsTest(name) }
	if j.policy.IgnoresUnreached() {
		isRoot = func(name string) bool { return name == source.Entry }
	}
	result, err := j.scanFrom(ctx, isRoot, packages)
	if result == nil && err == nil && !j.session.Lacks() {
		result, err = j.scanFrom(ctx, modules.AnyFile, packages)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", j.path, err)
	}
	return result, nil
}

// scanFrom also returns nothing if an import could load one of the files that isRoot leaves out.
func (j *job) scanFrom(ctx context.Context, isRoot func(name string) bool, packages modules.Packages) (*Result, error) {
	subject := j.subjectOf(j.snapshot, j.dir)
	program := modules.Load(ctx, j.snapshot, isRoot, packages, j.pool)
	defer program.Close()
	defer program.DropTrees()
	a, err := analyze(ctx, program, j.snapshot.Claim, j.dir, j.policy)
	if err != nil || j.session.Lacks() || a.open != nil && !j.snapshot.All(isRoot) {
		return nil, err
	}
	a.subject = subject
	if a.malware, err = advisory.Memory(j.options.Store).Malware(); err != nil {
		return nil, err
	}
	if j.inspect != nil {
		j.inspect(j.snapshot, program)
	}
	if !j.policy.IgnoresUnreached() {
		if a.tests, err = j.readTests(ctx, a); err != nil {
			return nil, err
		}
	}
	result, err := a.result(j.path)
	if j.policy.IgnoresUnreached() && a.open == nil {
		result.IgnoredFiles = a.unread(j.snapshot.Code)
	}
	return result, cmp.Or(err, program.Err())
}
