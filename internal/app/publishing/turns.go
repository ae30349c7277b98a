package publishing

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// smallUpload needs no reservation, and so never waits behind another team's large one.
const smallUpload = 4 << 20

// turns keeps uploads from starving each other or the server: a team has one checked at a time,
// and all the large ones together unpack to no more than one of them may.
type turns struct {
	teams  sync.Map // of *semaphore.Weighted, by team id
	memory *semaphore.Weighted
}

type turn struct {
	team, memory *semaphore.Weighted
	reserved     int64
}

func newTurns(unpackedBytes int64) *turns {
	return &turns{memory: semaphore.NewWeighted(unpackedBytes)}
}

// take waits for the team's turn. End it, also after an error.
func (t *turns) take(ctx context.Context, teamID int64) (*turn, error) {
	stored, _ := t.teams.LoadOrStore(teamID, semaphore.NewWeighted(1))
	team := stored.(*semaphore.Weighted)
	if err := team.Acquire(ctx, 1); err != nil {
		return &turn{}, err
	}
	return &turn{team: team, memory: t.memory}, nil
}

func (t *turn) reserve(ctx context.Context, bytes int64) error {
	if bytes <= smallUpload {
		return nil
	}
	if err := t.memory.Acquire(ctx, bytes); err != nil {
		return err
	}
	t.reserved = bytes
	return nil
}

func (t *turn) end() {
	if t.team != nil {
		t.memory.Release(t.reserved)
		t.team.Release(1)
	}
}
