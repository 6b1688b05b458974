// Package policy reads the operator's policy file, and adds waivers to it. Package analyzer applies it.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/triggerfish/triggerfish/internal/datadir"
	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/program"
	"github.com/triggerfish/triggerfish/internal/scan/rules"
)

// MaxBytes is the size of the largest policy file.
const MaxBytes = 8 << 20

// Policy is what a policy file says. The zero value is no policy. It never changes once it is read.
type Policy struct {
	// path is absolute, and name is how results and errors speak of the file.
	path, name string

	// Of the lists that allow something, nil allows all and an empty list nothing.
	allowTrusted []string
	allowHosts   hosts
	registries   []Registry
	denyPackages []lockfile.Specifier

	strictPackages, ignoreUnreached bool
	weights                         map[string]int
	custom                          []rules.Rule
	apis                            []string
	agent                           Agent
	waivers                         []Waiver
}

// Error is a policy that cannot be used. It is the operator's to mend, and says nothing of a plugin.
type Error struct{ error }

func (e Error) Unwrap() error { return e.error }

// AsError makes an Error of a failure that one of the policy's rules has caused.
func AsError(err error) error { return Error{err} }

// Failed reports whether err is an Error.
func Failed(err error) bool { return errors.As(err, new(Error)) }

// Find returns the file that holds the policy: given, else $TRIGGERFISH_POLICY, else policy.yaml in the
// data directory, which alone is optional. An empty dataDir is the default. path is empty if there is no data directory.
func Find(given, dataDir string) (path string, optional bool) {
	path = cmp.Or(given, os.Getenv("TRIGGERFISH_POLICY"))
	if path != "" {
		return path, false
	}
	if dataDir == "" {
		dataDir, _ = datadir.Default()
		if dataDir == "" {
			return "", true
		}
	}
	return filepath.Join(dataDir, "policy.yaml"), true
}

// Load reads the policy that Find finds.
func Load(given, dataDir string) (*Policy, error) {
	path, optional := Find(given, dataDir)
	if path == os.DevNull || optional && isAbsent(path) {
		return &Policy{}, nil
	}
	text, err := readFile(path)
	if err != nil {
		return nil, Error{fmt.Errorf("reading the policy: %w", err)}
	}
	return Parse(path, path, text)
}

// isAbsent takes a data directory that cannot be seen for none, as in a container that runs as another user than its home's.
func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	if errors.Is(err, fs.ErrPermission) {
		_, err = os.Stat(filepath.Dir(path))
		return err != nil
	}
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, MaxBytes+1))
}

// Name is the file that the policy came from, or empty for no policy.
func (p *Policy) Name() string { return p.name }

// IsBelow reports whether the policy's file is inside dir, or is reached through it.
func (p *Policy) IsBelow(dir string) bool {
	if p.path == "" {
		return false
	}
	resolved, err := filepath.EvalSymlinks(p.path)
	return Inside(p.path, dir) || err == nil && resolved != p.path && Inside(resolved, dir)
}

// Inside reports whether an absolute path is below dir. It compares files, since names can differ by links and by case.
func Inside(path, dir string) bool {
	top, err := os.Stat(dir)
	for ; err == nil; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, top) {
			return true
		} else if path == filepath.Dir(path) {
			break
		}
	}
	return false
}

// CheckOutside refuses a policy that whoever wrote the plugins in dir could have written.
func (p *Policy) CheckOutside(dir string) error {
	if p.IsBelow(dir) {
		return Error{fmt.Errorf("the policy %s is inside %s, and a plugin never configures its own scan: move the file out", p.name, dir)}
	}
	return nil
}

// StrictPackages reports whether every use in a package counts, in a sandboxed plugin too.
func (p *Policy) StrictPackages() bool { return p.strictPackages }

// IgnoresUnreached reports whether the files that mod.ts cannot load are left unread.
func (p *Policy) IgnoresUnreached() bool { return p.ignoreUnreached }

// APIs are the built-ins that the policy's own rules name.
func (p *Policy) APIs() []string { return p.apis }

// Rules returns the rules in force for a plugin, with their weights, heaviest first.
func (p *Policy) Rules(subject Subject) []rules.Rule {
	all := rules.All()
	for i, rule := range all {
		all[i].Remedy = program.Renamed(rule.Remedy)
	}
	if p.name == "" {
		return all
	}
	for i, rule := range all {
		if weight, changed := p.weights[rule.ID]; changed {
			all[i].Weight = weight
		}
	}
	all = append(append(all, rules.ForLimits(p.limits(subject))), p.custom...)
	slices.SortStableFunc(all, func(a, b rules.Rule) int { return b.Weight - a.Weight })
	return all
}

// LimitsOnly returns the policy without all that would let a plugin pass more easily than with none.
func (p *Policy) LimitsOnly() *Policy {
	limits := *p
	limits.waivers, limits.ignoreUnreached, limits.weights = nil, false, map[string]int{}
	for _, rule := range rules.All() {
		limits.weights[rule.ID] = max(rule.Weight, p.weights[rule.ID])
	}
	return &limits
}
