package modules

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/program"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// locks is what the lockfiles of the plugin, and of the directories above it, pin together. Its directories are relative to the plugin.
type locks struct {
	lockfile.Lock
	// byName holds the packages that own code may ask for, and byVersion all of npm's.
	byName    map[lockfile.Specifier][]*lockfile.Package
	byVersion map[string]*lockfile.Package
}

func parseDeno(text string) (*lockfile.Lock, error) {
	file, err := lockfile.ParseDeno(text)
	if err != nil {
		return nil, err
	}
	return file.Lock(), nil
}

func (r *Resolver) readLocks() *locks {
	all := &locks{byName: map[lockfile.Specifier][]*lockfile.Package{}, byVersion: map[string]*lockfile.Package{}}
	all.Dirs, all.Specifiers = map[string]*lockfile.Package{}, map[lockfile.Specifier]*lockfile.Package{}
	all.Development = map[string]bool{}
	add := func(name, text string, err error, parse func(string) (*lockfile.Lock, error)) {
		var lock *lockfile.Lock
		if err == nil {
			lock, err = parse(text)
		}
		if err == nil {
			all.add(r.snapshot, path.Dir(name), lock)
		} else if !errors.Is(err, fs.ErrNotExist) {
			r.note(name, "unread-lockfile", "this lock pins nothing: "+cause(err), LockAdvice())
		}
	}
	if entry, err := r.snapshot.File(source.Entry); err == nil {
		if text, found := lockfile.InComment(entry.Text); found {
			add(source.Entry, text, nil, parseDeno)
		}
	}
	for dir := range r.snapshot.Upwards(".") {
		for _, name := range lockfile.Names {
			parse, text := lockfile.ParseNPM, ""
			if name == lockfile.DenoFile {
				parse = parseDeno
			}
			file, err := r.snapshot.File(path.Join(dir, name))
			if err == nil {
				text = file.Text
			}
			add(path.Join(dir, name), text, err, parse)
		}
	}
	return all
}

// LockAdvice says how to pin a plugin's packages.
func LockAdvice() string {
	return "Run `" + program.Name() + " plugin lock` on the plugin, which pins its packages in deno.lock."
}

// add keeps what an earlier lockfile says.
func (l *locks) add(snapshot *source.Snapshot, dir string, lock *lockfile.Lock) {
	place := func(name string) string {
		name, _ = snapshot.Join(dir, name)
		return name
	}
	offer := func(locked *lockfile.Package) {
		name := lockfile.Specifier{Registry: locked.Registry, Name: locked.Name}
		l.byName[name] = append(l.byName[name], locked)
	}
	moved := map[*lockfile.Package]bool{}
	for _, name := range slices.Sorted(maps.Keys(lock.Dirs)) {
		locked := lock.Dirs[name]
		if !moved[locked] {
			moved[locked], locked.Dir = true, place(locked.Dir)
		}
		l.Dirs[place(name)] = cmp.Or(l.Dirs[place(name)], locked)
		if locked.Registry == lockfile.NPM {
			l.byVersion[locked.String()] = cmp.Or(l.byVersion[locked.String()], locked)
			if strings.Count(name, "node_modules/") == 1 {
				offer(locked)
			}
		}
	}
	for specifier, locked := range lock.Specifiers {
		l.Specifiers[specifier] = cmp.Or(l.Specifiers[specifier], locked)
		offer(locked)
	}
	for name := range lock.Development {
		l.Development[place(name)] = true
	}
}

// choose returns the package that is pinned for a specifier, or else the highest version of its name, or nil.
func (l *locks) choose(wanted lockfile.Specifier) *lockfile.Package {
	named := l.byName[lockfile.Specifier{Registry: wanted.Registry, Name: wanted.Name}]
	if locked := l.Specifiers[wanted]; locked != nil || len(named) == 0 {
		return locked
	}
	allowed := slices.DeleteFunc(slices.Clone(named), func(p *lockfile.Package) bool { return !wanted.Allows(p.Version) })
	if len(allowed) > 0 {
		named = allowed
	}
	return slices.MaxFunc(named, func(a, b *lockfile.Package) int {
		return cmp.Or(semver.MustParse(a.Version).Compare(semver.MustParse(b.Version)), strings.Compare(a.Dir, b.Dir))
	})
}

// PinsPackages reports whether any file can be package code.
func (r *Resolver) PinsPackages() bool { return len(r.locks().Dirs) > 0 }

// followLock returns the directory that a lockfile would link root to, unless something is installed there.
func (r *Resolver) followLock(root string) string {
	if locked := r.locks().Dirs[root]; locked != nil && locked.Dir != root && !r.snapshot.Has(root) {
		return locked.Dir
	}
	return root
}
