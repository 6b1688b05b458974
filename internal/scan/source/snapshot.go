// Package source holds the size-limited snapshot of a plugin's files, and positions in them.
package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/scan/room"
)

// The limits of a snapshot.
const (
	MaxFileBytes = 16 << 20
	// MaxPluginBytes is for the files that are read and their parsed form together.
	MaxPluginBytes = 192 << 20
	MaxPluginFiles = 50_000
)

// lookupBytes is about what it takes to remember a name, whether or not it is a file's.
const lookupBytes = 128

// store is where a snapshot's bytes come from.
type store interface {
	// locate returns the canonical name of a file. Its error is fs.ErrNotExist if there is none.
	locate(name string) (string, error)
	has(name string) bool
	folders(dir string) []string
	read(canonical string) ([]byte, error)
	close()
}

type lookup struct {
	file *File
	err  error
}

// Snapshot reads each file at most once, so that everything made from it sees
// the same bytes. Files that only an import reaches are read on first use,
// until Seal.
type Snapshot struct {
	// Code names every source file outside .git and node_modules, sorted.
	Code []string
	// CodeBytes is about the size of those files on disk.
	CodeBytes int
	// Faults are the parts of the directory that could not be listed.
	Faults []*Fault
	// Claim, if set before the first file is read, shares memory with other scans.
	Claim *room.Claim

	within
	mu           sync.Mutex
	store        store
	lookups      map[string]lookup
	bytes, files int
	err          error
}

// FromMemory is the snapshot of a directory that holds files.
func FromMemory(files map[string][]byte) *Snapshot {
	snapshot := &Snapshot{store: memory(files), lookups: map[string]lookup{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if IsCode(name) && !slices.ContainsFunc(strings.Split(path.Dir(name), "/"), IsSkippedDir) {
			snapshot.Code = append(snapshot.Code, name)
		}
	}
	return snapshot
}

// All reports whether pick takes each source file, and each part that could not be listed.
func (s *Snapshot) All(pick func(name string) bool) bool {
	return !slices.ContainsFunc(s.Code, func(name string) bool { return !pick(name) }) &&
		!slices.ContainsFunc(s.Faults, func(fault *Fault) bool { return !pick(fault.File.Name) })
}

// File returns the file at a clean, slash-separated name that is inside the root.
// Its error is fs.ErrNotExist, a *Fault, or that of Err.
func (s *Snapshot) File(name string) (*File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, ok := s.lookups[name]
	if !ok {
		if s.store == nil {
			return nil, fs.ErrNotExist
		}
		if err := s.keep(name, lookupBytes+len(name)); err != nil {
			return nil, err
		}
		found = s.load(name)
		s.lookups[name] = found
	}
	return found.file, found.err
}

// Overlay puts files in the place of any that have their names. Call it before the first is read.
func (s *Snapshot) Overlay(files map[string][]byte) {
	for name, content := range files {
		s.lookups[name] = lookup{file: NewFile(name, slices.Clone(content))}
	}
}

// Has reports whether anything is at name, be it a directory or a broken link.
func (s *Snapshot) Has(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.store != nil && s.store.has(name)
}

// Adopt is File for a name that the plugin lacks, and whose bytes come from elsewhere.
func (s *Snapshot) Adopt(name string, size int64, read func() ([]byte, error)) (*File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, ok := s.lookups[name]
	if !ok || errors.Is(found.err, fs.ErrNotExist) {
		found = lookup{err: tooLarge(name)}
		if size <= MaxFileBytes {
			found = s.read(name, read)
		}
		s.lookups[name] = found
	}
	return found.file, found.err
}

// Fail records an error for Err.
func (s *Snapshot) Fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = cmp.Or(s.err, err)
}

func (s *Snapshot) load(name string) lookup {
	canonical, err := s.store.locate(name)
	if errors.Is(err, fs.ErrNotExist) {
		return lookup{err: err}
	} else if err != nil {
		return s.failed(name, err)
	}
	found, ok := s.lookups[canonical]
	if !ok {
		found = s.read(canonical, func() ([]byte, error) { return s.store.read(canonical) })
		s.lookups[canonical] = found
	}
	return found
}

func (s *Snapshot) read(name string, read func() ([]byte, error)) lookup {
	raw, err := read()
	if err != nil {
		return s.failed(name, err)
	}
	file := NewFile(name, raw)
	s.files++
	if err := s.keep(name, file.size()); err != nil {
		return lookup{err: err}
	}
	return lookup{file: file}
}

func (s *Snapshot) failed(name string, err error) lookup {
	if err := machine.Classify(err); machine.Failed(err) {
		s.err = cmp.Or(s.err, err)
		return lookup{err: err}
	}
	return lookup{err: AsFault(name, err)}
}

// keep counts memory that the plugin takes for as long as it is scanned.
func (s *Snapshot) keep(name string, bytes int) error {
	s.bytes += bytes
	if fault := overLimit(name, s.files, s.bytes); fault != nil {
		return fault
	}
	if s.err == nil {
		s.err = s.Claim.Add(bytes)
	}
	return s.err
}

// Count adds what was made of a file to the plugin's size, and returns a fault if that passes the limit.
func (s *Snapshot) Count(name string, bytes int) *Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bytes += bytes
	return overLimit(name, s.files, s.bytes)
}

// Size is the memory that the plugin takes so far.
func (s *Snapshot) Size() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bytes
}

// Err is what kept a file from being read through no fault of the plugin's.
// After such an error, nothing that was made from the snapshot can be trusted.
func (s *Snapshot) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Seal ends all reading: from now on a file that was never asked for does not exist.
func (s *Snapshot) Seal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.store != nil {
		s.store.close()
		s.store = nil
	}
}

// AsFault returns the fault that an error of File stands for.
func AsFault(name string, err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // its path is this machine's, not the plugin's
	}
	return FaultIn(name, "it cannot be read: "+err.Error(), "Make it readable, or remove it from the plugin.")
}

func overLimit(name string, files, bytes int) *Fault {
	const remedy = "Move what the plugin does not need out of its directory."
	switch {
	case files > MaxPluginFiles:
		return FaultIn(name, fmt.Sprintf("the plugin has more than %d files", MaxPluginFiles), remedy)
	case bytes > MaxPluginBytes:
		return FaultIn(name, fmt.Sprintf("the plugin's source and its parsed form take more than %d MiB", MaxPluginBytes>>20), remedy)
	}
	return nil
}

func tooLarge(name string) *Fault {
	return FaultIn(name, fmt.Sprintf("the file is larger than %d MiB", MaxFileBytes>>20), "Split the file, or fetch its data at run time.")
}

// memory is a store of files by name.
type memory map[string][]byte

func (m memory) locate(name string) (string, error) {
	if _, ok := m[name]; !ok {
		return "", fs.ErrNotExist
	}
	return name, nil
}

func (m memory) has(name string) bool {
	for file := range m {
		if rest, below := strings.CutPrefix(file, name); below && (rest == "" || rest[0] == '/') {
			return true
		}
	}
	return false
}

func (m memory) read(name string) ([]byte, error) {
	if len(m[name]) > MaxFileBytes {
		return nil, tooLarge(name)
	}
	return bytes.Clone(m[name]), nil
}

func (memory) close() {}
