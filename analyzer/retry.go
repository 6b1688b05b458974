package analyzer

import (
	"context"

	"github.com/triggerfish/triggerfish/internal/machine"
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

// seatCount is enough scans at once to keep the workers busy.
func (s *Scanner) seatCount() int64 { return 4*int64(s.pool.Size()) + 2 }
