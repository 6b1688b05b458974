// Package analyzer decides, without running any of it, whether a plugin may be
// loaded, published or installed.
package analyzer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"golang.org/x/sync/semaphore"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/fetch"
	"github.com/triggerfish/triggerfish/internal/packages/store"
	"github.com/triggerfish/triggerfish/internal/policy"
	"github.com/triggerfish/triggerfish/internal/scan/parse/worker"
	"github.com/triggerfish/triggerfish/internal/scan/room"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Options configures a Scanner.
type Options struct {
	// Worker is the command line of a process that calls ServeWorker: usually
	// the calling program itself, with an argument that it reserves for that.
	//
	// Without one, files are parsed in the calling process. A hostile file can
	// then overflow the stack, which ends the process, or occupy a core for
	// ever. Set it unless you wrote the plugins.
	Worker []string

	// Store is the directory that keeps verified packages, and the parsed form of their files. Without one, no file is package code.
	Store string
	// Fetch lets a scan have npm or Deno download the pinned packages that Store lacks, unless $TRIGGERFISH_OFFLINE is 1.
	Fetch bool
	// Progress, if set, is told of each download as it starts. Several scans may call it at once.
	Progress func(status string)
	// Root is a directory above the plugins, as in a monorepo. Imports may reach its files, and its lockfiles and import maps serve.
	Root string
	// Policy defaults to what LoadPolicy("") gives, as for the commands. If that fails, so does every scan.
	Policy *Policy
}

// Scanner scans plugins. It is safe for concurrent use.
type Scanner struct {
	options   Options
	pool      *worker.Pool
	rooms     *room.Rooms
	seats     *semaphore.Weighted
	downloads *fetch.Downloads

	policy    *policy.Policy
	policyErr error
	briefing
}

type briefing = policy.Briefing

// New returns a Scanner. Close it to end its workers.
func New(options Options) *Scanner {
	s := &Scanner{options: options, pool: worker.NewPool(options.Worker), rooms: room.New(), downloads: fetch.NewDownloads()}
	s.policy = (*policy.Policy)(options.Policy)
	if s.policy == nil {
		s.policy, s.policyErr = policy.Load("", "")
	}
	s.seats = semaphore.NewWeighted(s.seatCount())
	return s
}

func (s *Scanner) fetchSession() *fetch.Session {
	return &fetch.Session{
		Store: store.Store(s.options.Store), Fetch: s.options.Fetch, Forbidden: policy.SubjectOf(s.briefing).NoFetch,
		Progress: s.options.Progress, Downloads: s.downloads,
	}
}

// Close ends the scanner's worker processes.
func (s *Scanner) Close() error {
	s.pool.Close()
	return nil
}

// ServeWorker parses files for the Scanner that started this process, until in
// ends. Pass os.Stdin and os.Stdout. It exits the process when a file passes a limit,
// or when the Scanner's process ends first.
func ServeWorker(in io.Reader, out io.Writer) error { return worker.Serve(in, out) }

// Scan scans the plugin in dir. A plugin that is rejected or partly unreadable is a Result. An error
// says nothing of the plugin's code: dir holds no plugin, the policy cannot be used, ctx ended, or the machine failed three times.
func (s *Scanner) Scan(ctx context.Context, dir string) (*Result, error) {
	return s.scanDisk(ctx, dir, nil, nil)
}

// ScanWith is Scan with some files, such as the lockfile that Lock returns, in place of those on disk.
func (s *Scanner) ScanWith(ctx context.Context, dir string, files map[string][]byte) (*Result, error) {
	return s.scanDisk(ctx, dir, files, nil)
}

func (s *Scanner) scanDisk(ctx context.Context, dir string, files map[string][]byte, inspect inspection) (*Result, error) {
	if s.policyErr != nil {
		return nil, s.policyErr
	} else if err := s.policy.CheckOutside(dir); err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		absolute = dir
	}
	return s.withPackages(ctx, dir, func(pool *worker.Pool, session *fetch.Session) (*Result, error) {
		if err := CheckDir(dir); err != nil {
			return nil, err
		}
		snapshot, err := source.FromDisk(ctx, dir, s.options.Root)
		if err != nil {
			return nil, pathError(dir, err)
		}
		snapshot.Overlay(files)
		return (&job{s, pool, session, snapshot, dir, absolute, inspect}).run(ctx)
	})
}

// ScanFiles scans a plugin that is held in memory, by file names relative to it
// that use "/". dir is the name that its directory would have.
func (s *Scanner) ScanFiles(ctx context.Context, dir string, files map[string][]byte) (*Result, error) {
	if s.policyErr != nil {
		return nil, s.policyErr
	} else if _, ok := files[source.Entry]; !ok {
		return nil, notAPlugin(dir, "no mod.ts, so it is not a plugin")
	}
	return s.withPackages(ctx, dir, func(pool *worker.Pool, session *fetch.Session) (*Result, error) {
		return (&job{s, pool, session, source.FromMemory(files), dir, dir, nil}).run(ctx)
	})
}

func pathError(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok && !machine.Failed(err) {
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", path, machine.Classify(err))
}
