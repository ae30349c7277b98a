package metering

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAGroupWaitsOnlyWhileThereIsACrowd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gatherer{queue: make(chan *request, 2*maxGroupSize)}
		arrive := func(steps int) {
			for range steps {
				g.queue <- &request{step: &holding{}}
			}
		}
		next := func(steps int, waited time.Duration) {
			t.Helper()
			began := time.Now()
			require.Len(t, g.next(), steps)
			require.Equal(t, waited, time.Since(began))
		}
		for range 3 {
			arrive(1)
			next(1, 0)
		}

		arrive(19)
		next(19, 0)
		arrive(1)
		time.AfterFunc(maxWait/2, func() { arrive(1) })
		time.AfterFunc(maxWait*3/4, func() { arrive(1) })
		next(3, maxWait)

		arrive(1)
		next(1, maxWait)
		arrive(1)
		next(1, 0)

		arrive(maxGroupSize + worthWaitingFor)
		next(maxGroupSize, 0)
		next(worthWaitingFor, 0)
		arrive(2)
		close(g.queue)
		next(2, 0)
		next(0, 0)
	})
}
