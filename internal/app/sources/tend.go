package sources

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"skillyard/internal/db"
)

// A sync holds a connection for its lock, and its files in memory. Folders never wait for a slow server,
// and one team's slow servers leave room for the other teams.
const (
	remoteAtOnce       = 3
	teamsRemotesAtOnce = remoteAtOnce - 1
	foldersAtOnce      = 2
)

// crew is this replica's syncs and watches.
type crew struct {
	ctx             context.Context
	stop            context.CancelFunc
	running         sync.WaitGroup
	remote, folders *semaphore.Weighted
	// teams has a *semaphore.Weighted for each team id.
	teams sync.Map
	// syncs and watches hold a context.CancelFunc by place.
	syncs, watches sync.Map
}

// place is a source at one address, so that work on an address which was edited away is ended.
type place struct {
	id      int64
	address string
}

func newCrew(ctx context.Context) *crew {
	ctx, stop := context.WithCancel(ctx)
	return &crew{ctx: ctx, stop: stop, remote: semaphore.NewWeighted(remoteAtOnce), folders: semaphore.NewWeighted(foldersAtOnce)}
}

// slotsFor lists what a sync must wait for, in order.
func (c *crew) slotsFor(source Source) []*semaphore.Weighted {
	if source.Kind == Folder {
		return []*semaphore.Weighted{c.folders}
	}
	team, _ := c.teams.LoadOrStore(source.TeamID, semaphore.NewWeighted(teamsRemotesAtOnce))
	return []*semaphore.Weighted{team.(*semaphore.Weighted), c.remote}
}

// Close ends the syncs and watches, and waits for them. Tend must not be called again.
func (s *Service) Close() {
	s.crew.stop()
	s.crew.running.Wait()
}

// start runs work in the background, unless such work on that source is running.
func (s *Service) start(tasks *sync.Map, at place, work func(context.Context)) {
	ctx, cancel := context.WithCancel(s.crew.ctx)
	if _, running := tasks.LoadOrStore(at, cancel); running {
		cancel()
		return
	}
	s.crew.running.Go(func() {
		defer tasks.Delete(at)
		defer cancel()
		defer func() {
			if cause := recover(); cause != nil {
				s.Log.Error("a sync panicked", "source", at.id, "error", cause)
			}
		}()
		work(ctx)
	})
}

// Tend starts the syncs that are due and a watch on each folder, and ends those of sources that are gone.
func (s *Service) Tend(ctx context.Context) error {
	var sources []Source
	err := s.DB.Read(ctx).Select("id", "team_id", "kind", "address", "asked", "answered", "next_sync_at", "failure").
		Find(&sources, "team_id IN (SELECT id FROM teams WHERE archived_at IS NULL)").Error
	if err != nil {
		return err
	}
	linked := map[any]bool{}
	for _, source := range sources {
		at := place{source.ID, source.Address}
		linked[at] = true
		if source.Kind == Folder && source.Failure == "" {
			s.start(&s.crew.watches, at, func(ctx context.Context) { s.watch(ctx, source) })
		}
		if s.due(source) {
			s.start(&s.crew.syncs, at, func(ctx context.Context) { s.syncAlone(ctx, source, false) })
		}
	}
	for _, tasks := range []*sync.Map{&s.crew.syncs, &s.crew.watches} {
		for at, cancel := range tasks.Range {
			if !linked[at] {
				cancel.(context.CancelFunc)()
			}
		}
	}
	return nil
}

func (s *Service) due(source Source) bool {
	return source.Asked > source.Answered || !source.NextSyncAt.After(s.Clock.Now())
}

// watch syncs at each save. A folder that cannot be watched is still polled, and the poll reports what is wrong with it.
func (s *Service) watch(ctx context.Context, source Source) {
	var saves <-chan struct{}
	folder, err := s.openFolder(ctx, source)
	if err == nil {
		saves, err = folder.Watch(ctx)
	}
	if err != nil {
		select {
		case <-ctx.Done():
		case <-time.After(pollEvery[Folder]):
		}
		return
	}
	// The first sync is for what was saved before the watch began.
	for more := true; more; _, more = <-saves {
		s.syncAlone(ctx, source, true)
	}
}

// syncAlone syncs under the source's lock. A poll leaves the source to a replica that holds it. A save
// waits, since that replica may have read the folder already.
func (s *Service) syncAlone(ctx context.Context, source Source, saved bool) {
	for _, slots := range s.crew.slotsFor(source) {
		if slots.Acquire(ctx, 1) != nil {
			return
		}
		defer slots.Release(1)
	}
	lock := fmt.Sprint("source ", source.ID)
	err := s.DB.Tx(ctx, func(tx db.Tx) error {
		if saved {
			if err := tx.Lock(lock); err != nil {
				return err
			}
		} else if got, err := tx.TryLock(lock); !got {
			return err
		}
		return s.sync(ctx, source.ID, saved)
	})
	if err != nil && ctx.Err() == nil {
		s.Log.Error("a source was not synced", "source", source.ID, "error", err)
	}
}
