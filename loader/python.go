package loader

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/Masterminds/semver/v3"

	"github.com/triggerfish/triggerfish/internal/datadir"
	"github.com/triggerfish/triggerfish/internal/datadir/atomicfile"
	"github.com/triggerfish/triggerfish/internal/datadir/jsonfile"
	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/loader/internal/sandbox"
)

func (s *sdk) runPython(ctx context.Context, file, source string) error {
	runtime, err := s.loader.findPyodide()
	if err != nil {
		return err
	}
	s.log.Warn("the scanner does not read Python, so only the sandbox guards this snippet")
	if _, err := s.loader.findDeno(ctx); err != nil {
		return err
	}
	c := sandbox.Config{Program: sandbox.Python, Boot: map[string]any{"directory": runtime.dir}, BootReads: []string{runtime.dir}}
	if size, err := s.ensureSnapshot(ctx, runtime); err == nil {
		c.Boot = map[string]any{"directory": runtime.dir, "snapshot": map[string]any{"path": runtime.snapshot, "size": size}}
		c.BootReads = append(c.BootReads, runtime.snapshot)
	} else {
		s.log.Warn("starting Python without a snapshot, which is slower", "reason", err)
	}
	return s.run(ctx, c, map[string]any{"code": source, "file": file, "runner": sandbox.PythonRunner})
}

// pyodide is an installed Pyodide, and the cached snapshot of its memory just after start-up.
//
// The file is the snapshot followed by a checksum of what made it and of the
// snapshot itself, so that one comparison finds both a stale and a damaged file.
type pyodide struct {
	dir, snapshot string
	// makers identifies the code that makes a snapshot.
	makers []byte
}

func (l *Loader) findPyodide() (*pyodide, error) {
	program, err := sandbox.Python.JavaScript()
	if err != nil {
		return nil, err
	}
	p := &pyodide{snapshot: filepath.Join(l.options.DataDir, "cache", "pyodide.snapshot"), makers: bytes.Clone(program)}
	// Deno's read permission names the real directory.
	if p.dir, err = filepath.Abs(l.options.Pyodide); err == nil {
		p.dir, err = filepath.EvalSymlinks(p.dir)
	}
	// pyodide.mjs holds a hash of the interpreter's own code.
	for _, name := range []string{"pyodide.mjs", "python_stdlib.zip"} {
		var content []byte
		if err == nil {
			content, err = os.ReadFile(filepath.Join(p.dir, name))
		}
		p.makers = append(p.makers, content...)
	}
	advice := fmt.Sprintf("install it with `npm install --prefix %q pyodide@314.0.8`, or set TRIGGERFISH_PYODIDE to its directory",
		filepath.Join(l.options.DataDir, "runtime"))
	if err != nil {
		return nil, fmt.Errorf("running Python needs Pyodide (%w): %s", err, advice)
	}
	if found := p.version(); found != nil && found.Major() < oldestPyodide {
		return nil, machine.Failure(fmt.Errorf("%s is Pyodide %s, and %d or later is needed: %s", p.dir, found, oldestPyodide, advice))
	}
	return p, nil
}

// oldestPyodide is the first that starts in the sandbox. The version before it is 0.29.
const oldestPyodide = 314

// version is nil if it cannot be told.
func (p *pyodide) version() *semver.Version {
	var described struct{ Version string }
	_ = jsonfile.Read(filepath.Join(p.dir, "package.json"), &described)
	version, _ := semver.NewVersion(described.Version)
	return version
}

// trailer is what follows a snapshot in the file.
func (p *pyodide) trailer(snapshot []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE(p.makers), crc32.IEEETable, snapshot))
}

// ensureSnapshot returns the size of the snapshot, without its trailer.
func (t *tenant) ensureSnapshot(ctx context.Context, p *pyodide) (int, error) {
	cached, err := os.ReadFile(p.snapshot)
	if size := len(cached) - crc32.Size; err == nil && size > 0 && bytes.Equal(p.trailer(cached[:size]), cached[size:]) {
		return size, nil
	}
	if err := datadir.Make(filepath.Dir(p.snapshot)); err != nil {
		return 0, err
	}
	t.log.Info("making a snapshot of Python, so that later runs start faster")
	snapshot, err := t.makeSnapshot(ctx, p.dir)
	if err != nil {
		return 0, err
	}
	return len(snapshot), atomicfile.Write(p.snapshot, append(snapshot, p.trailer(snapshot)...))
}

// makeSnapshot uses a process that runs no snippet, so that no snippet can leave anything in it.
func (t *tenant) makeSnapshot(ctx context.Context, dir string) ([]byte, error) {
	boot := map[string]any{"directory": dir, "makeSnapshot": true}
	process, err := t.start(ctx, sandbox.Config{Program: sandbox.Python, Boot: boot, BootReads: []string{dir}})
	if err != nil {
		return nil, err
	}
	defer process.Stop()
	var snapshot []byte
	for {
		var chunk []byte
		if err := process.Call(ctx, "snapshot", len(snapshot), &chunk); err != nil || len(chunk) == 0 {
			return snapshot, err
		}
		snapshot = append(snapshot, chunk...)
	}
}
