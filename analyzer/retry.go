package analyzer

import (
	"context"
	"fmt"

	"github.com/triggerfish/triggerfish/internal/machine"
	"github.com/triggerfish/triggerfish/internal/packages/fetch"
	"github.com/triggerfish/triggerfish/internal/scan/parse/worker"
)

// retry runs a job in one of the scanner's seats. If the machine fails it, the job runs again
// alone and with one worker, since it may be the others that used up the memory or the descriptors.
func retry[T any](ctx context.Context, s *Scanner, job func(*worker.Pool) (T, error)) (T, error) {
	return machine.Retry(ctx, func(again bool) (none T, err error) {
		seats, pool := int64(1), s.pool
		if again {
			seats, pool = s.seatCount(), s.pool.Single()
		}
		if err := s.seats.Acquire(ctx, seats); err != nil {
			return none, err
		}
		defer s.seats.Release(seats)
		if again {
			s.pool.Close()
			defer pool.Close()
		}
		return job(pool)
	})
}

// withPackages runs a scan until it lacks no package that can be fetched. It fetches between the runs,
// so that a scan which waits for a registry holds no seat and no memory.
func (s *Scanner) withPackages(ctx context.Context, dir string, scan func(*worker.Pool, *fetch.Session) (*Result, error)) (*Result, error) {
	session := s.fetchSession()
	for {
		result, err := retry(ctx, s, func(pool *worker.Pool) (*Result, error) { return scan(pool, session) })
		if err != nil || !session.Lacks() {
			return result, err
		}
		if _, err := machine.Retry(ctx, func(bool) (any, error) { return nil, session.FetchLacking(ctx) }); err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
	}
}

// seatCount is enough scans at once to keep the workers busy.
func (s *Scanner) seatCount() int64 { return 4*int64(s.pool.Size()) + 2 }
