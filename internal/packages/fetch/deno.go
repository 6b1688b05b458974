package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/packages/store"
	"github.com/triggerfish/triggerfish/internal/plaintext"
)

func (s scratch) deno(ctx context.Context, command string, args ...string) ([]byte, error) {
	program, args := cmp.Or(os.Getenv("TRIGGERFISH_DENO"), "deno"), append([]string{command, "--quiet", "--deny-import"}, args...)
	return s.run(ctx, program, args, func(_ []byte, stderr string) error { return denoError(stderr) })
}

var (
	causeNumber   = plaintext.Pattern(`^(error|\d+): `)
	wrongDigest   = plaintext.Pattern(`(?i)checksum did not match|integrity check failed`)
	registryFault = plaintext.Pattern(`(?i)error sending request|\b(401|5\d\d)\b`)
)

// denoError puts a failure and its causes on one line.
func denoError(stderr string) error {
	stderr, _, _ = strings.Cut(stderr, "Stack backtrace:")
	var causes []string
	for line := range strings.Lines(stderr) {
		line = causeNumber().ReplaceAllString(strings.TrimSpace(line), "")
		if line != "" && line != "Caused by:" && !strings.HasPrefix(line, "at ") {
			causes = append(causes, line)
		}
	}
	err := fmt.Errorf("Deno failed: %s", firstLine(strings.Join(causes, ": "))) //nolint:staticcheck // a name
	switch {
	case wrongDigest().MatchString(stderr):
		return errWrongDigest
	case registryFault().MatchString(stderr):
		return registryError{error: err}
	}
	return err
}

func (s scratch) writeJSON(name string, value any) error {
	encoded, _ := json.Marshal(value) // strings always encode
	return s.write(name, encoded)
}

// withDeno is withNPM for a machine without npm. Deno keeps no archive, so it is given a lockfile
// to check the digests by, and the files that it unpacks are stored.
func (s scratch) withDeno(ctx context.Context, to store.Store, pins []lockfile.Pin) (refused map[lockfile.Pin]error, err error) {
	lock, imports, asked := lockfile.NewDeno(), map[string]string{}, []lockfile.Pin{}
	for _, pin := range pins {
		if _, repeated := lock.NPM[pin.String()]; !repeated {
			specifier := lockfile.NPM + ":" + pin.String()
			lock.Specifiers[specifier] = pin.Version
			lock.Add(pin, nil)
			imports[fmt.Sprint("p", len(asked))], asked = specifier, append(asked, pin)
		}
	}
	config := map[string]any{"imports": imports, "nodeModulesDir": "auto"}
	if err := errors.Join(s.writeJSON("deno.lock", lock), s.writeJSON("deno.json", config)); err != nil {
		return nil, err
	}
	if _, err := s.deno(ctx, "install", "--min-dep-age=0"); err != nil {
		return nil, err
	}
	// Had Deno set our lock aside, it would have checked the registry's digests instead.
	text, _ := os.ReadFile(s.path("deno.lock"))
	used, err := lockfile.ParseDeno(string(text))
	if err != nil {
		return nil, err
	}
	refused = map[lockfile.Pin]error{}
	for _, pin := range asked {
		dir := lockfile.DenoDir(pin.Name, pin.Version)
		if _, err := os.Stat(s.path(dir)); err == nil && used.NPM[pin.String()].Integrity == pin.SRI() {
			refused[pin] = to.Put(pin, func(add store.AddFile) error { return s.copyFiles(dir, add) })
		}
	}
	return refused, nil
}

func (s scratch) copyFiles(dir string, add store.AddFile) error {
	return s.files(dir, func(path string, size int64) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		return add(filepath.ToSlash(path[len(s.path(dir))+1:]), size, file)
	})
}

// importsFile is a module of nothing but imports, for Deno to read and never run.
const importsFile = "imports.js"

func (s scratch) writeImports(specifiers []string) error {
	var code []byte
	for _, specifier := range specifiers {
		quoted, _ := json.Marshal(specifier)
		code = fmt.Appendf(code, "import %s;\n", quoted)
	}
	return s.write(importsFile, code)
}
