package marketplace

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/gateway"
	"skillyard/internal/search"
	"skillyard/internal/text"
)

const (
	lessonBatch       = 200
	lastFlushPatience = 5 * time.Second
)

// NoteSearch remembers what an agent was shown, so that its call of one of those skills teaches search the words.
// If the actor was shown nothing and the catalogue has nothing either, the words count as demand.
func (s *Service) NoteSearch(ctx context.Context, actor authz.Actor, words string, skillIDs []int64) {
	if len(skillIDs) > 0 {
		s.noteShown(actor, words, skillIDs)
	} else if best, err := s.best(ctx, text.Clip(words, maxSearchWords), 1, s.visibleTo(actor)); err == nil && len(best) == 0 {
		s.noteMiss(actor, words)
	}
}

func (s *Service) noteShown(actor authz.Actor, words string, skillIDs []int64) {
	if actor.AgentID != 0 && words != "" {
		// A shared call's time has only the database's precision, and must not seem the earlier.
		s.notes.searched(actor.AgentID, words, skillIDs, s.Clock.Now().Truncate(time.Microsecond))
	}
}

// Observe returns a meter that notes, in memory, the calls that search learns from.
func (s *Service) Observe(meter gateway.Meter) gateway.Meter { return observedMeter{meter, s.notes} }

type observedMeter struct {
	gateway.Meter
	notes *notebook
}

func (m observedMeter) Settle(ctx context.Context, call *gateway.Settlement) error {
	if err := m.Meter.Settle(ctx, call); err != nil {
		return err
	}
	answered := call.Result.Outcome == gateway.Succeeded || call.Result.Outcome == gateway.Cached
	if answered && call.TeamID != call.ProviderTeamID && !call.Trace.Sensitive && call.Trace.ParentCall == "" {
		m.notes.called(search.FollowUp{AgentID: call.AgentID, SkillID: call.SkillID, TeamID: call.TeamID, At: call.Result.StartedAt}, call.Trace.Task)
	}
	return nil
}

// Learn writes this replica's notes, and reads what all replicas have learned.
func (s *Service) Learn(ctx context.Context) error {
	// Twice the window, since a call is shared only once it has ended.
	since := s.Clock.Now().Add(-2 * followUpWindow)
	calls, err := search.FollowUpsSince(s.DB.Read(ctx), s.notes.searchingAgents(since), since)
	if err != nil {
		return err
	}
	s.notes.calledElsewhere(calls)
	s.learning.Lock()
	defer s.learning.Unlock()
	return errors.Join(s.flushNotes(ctx), s.readLessons(ctx))
}

// Close writes the notes that are left.
func (s *Service) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), lastFlushPatience)
	defer cancel()
	s.learning.Lock()
	defer s.learning.Unlock()
	if s.notes.written() {
		return
	}
	if err := s.flushNotes(ctx); err != nil {
		s.Log.Warn("search could not keep what it learned last", "error", err)
	}
}

func (s *Service) flushNotes(ctx context.Context) error {
	if err := s.shelf.catchUp(ctx); err != nil {
		return err
	}
	taken, sensitive := s.notes.take(), s.shelf.takeSensitive()
	if taken.empty() && len(sensitive) == 0 {
		return nil
	}
	var tasks []search.Task
	for _, task := range taken.tasks {
		// An older version may be open while the current one is confidential.
		if terms := search.TermsOf(task.words); len(terms) > 0 && !s.shelf.index.Sensitive(task.skillID) {
			tasks = append(tasks, search.Task{SkillID: task.skillID, TeamID: task.teamID, Terms: terms, Spellings: search.SpellingsOf(task.words)})
		}
	}
	err := s.DB.Tx(ctx, func(tx db.Tx) error {
		return errors.Join(search.Learn(tx, tasks), search.Forget(tx, sensitive),
			search.ShareFollowUps(tx, slices.Collect(maps.Values(taken.followUps))), search.SaveMisses(tx, slices.Collect(maps.Values(taken.misses))))
	})
	if err != nil {
		s.notes.putBack(taken)
		s.shelf.noteSensitive(sensitive...)
	}
	return err
}

func (s *Service) readLessons(ctx context.Context) error {
	for {
		lessons, err := search.LessonsSince(s.DB.Read(ctx), s.lessonRevision, lessonBatch)
		if err != nil {
			return err
		}
		for _, stored := range lessons {
			s.shelf.index.Teach(stored.SkillID, stored.Lesson.Terms())
			s.lessonRevision = stored.Revision
		}
		if len(lessons) < lessonBatch {
			return nil
		}
	}
}

// DeleteOldSearches removes the shared calls and the fruitless searches that no longer count.
func (s *Service) DeleteOldSearches(ctx context.Context) error {
	tx, now := s.DB.Read(ctx), s.Clock.Now()
	return errors.Join(search.DeleteFollowUps(tx, now.Add(-2*followUpWindow)), search.DeleteOldMisses(tx, now))
}
