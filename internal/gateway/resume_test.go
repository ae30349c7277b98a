package gateway

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestANoteComesAfterTheWorkBeforeItEvenByASlowClock(t *testing.T) {
	began := time.Now()
	parked := Parked{Result: Result{StartedAt: began}, Trace: Trace{Held: time.Second}, Worked: 2 * time.Second}
	parked.Note(began.Add(-time.Second), "It waits.")
	parked.Note(began.Add(time.Hour), "It goes on.")
	require.Equal(t, 3*time.Second, parked.Trace.Decisions[0].At)
	require.Equal(t, time.Hour, parked.Trace.Decisions[1].At)
}
