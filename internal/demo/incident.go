package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"time"

	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/health"
)

// badHotfix skipped its canary, and is still failing when the story ends. Its fault is real, so the
// trickle keeps the incident going until a visitor rolls it back.
var badHotfix = release{skill: "retrieve_knowledge", version: "1.1.1", from: "maximum: 10,", to: "maximum: 20,"}

const (
	// The hotfix crashes on any query that is not ASCII, which its example does not show.
	soundLine, faultyLine = "terms_of(query)", `terms_of(query.encode("ascii").decode())`

	// A rush of customers begins, and the hotfix comes out, so long before the story's end.
	rushBefore, hotfixBefore = 4 * time.Hour, 170*time.Minute + 500*ms
	rushEvery                = 30 * time.Second
	// One query in awkwardOneIn is awkward.
	awkwardOneIn = 3
)

var awkwardQueries = []json.RawMessage{
	json.RawMessage(`{"query":"Why hasn’t my refund arrived?","top_k":3}`),
	json.RawMessage(`{"query":"Is shipping free over €50?","top_k":3}`),
	json.RawMessage(`{"query":"Why hasn’t my refund arrived?","top_k":3}`),
	json.RawMessage(`{"query":"退货 returns policy","top_k":3}`),
}

// awkwardQuery is the input of the nth call in the rush, or nil if that is an ordinary one.
func awkwardQuery(n int) json.RawMessage {
	if n%awkwardOneIn != 0 {
		return nil
	}
	return awkwardQueries[n/awkwardOneIn%len(awkwardQueries)]
}

func causeAnIncident(s *story) {
	released := s.until.Add(-hotfixBefore)
	s.steps = append(s.steps, step{released, maintainerEmail, s.publishHotfix})

	random := rand.New(rand.NewPCG(10, 11)) //nolint:gosec // Seeded, so that the story can be written again.
	for n, at := 0, s.until.Add(-rushBefore); at.Before(s.until.Add(-rushEvery)); n++ {
		c := s.planCall(random, agents[0], badHotfix.skill, days, at)
		if c.input = awkwardQuery(n); c.input != nil && at.After(released) {
			c.outcome, c.retried, c.duration = gateway.Failed, false, min(c.duration+8*ms, time.Second)
			c.err = fault.New(fault.SkillFailed, "UnicodeEncodeError: 'ascii' codec can't encode a character (made up for the demo).")
		}
		s.calls = append(s.calls, c)
		at = at.Add(rushEvery/2 + time.Duration(random.Int64N(rushEvery.Milliseconds()))*ms)
	}
	slices.SortStableFunc(s.calls, func(a, b plannedCall) int { return a.startedAt.Compare(b.startedAt) })
}

func (s *story) publishHotfix(ctx context.Context, actor authz.Actor) error {
	files, code := s.filesOf(badHotfix), badHotfix.skill+".py"
	files[code] = bytes.Replace(files[code], []byte(soundLine), []byte(faultyLine), 1)
	archive, err := files.Zip()
	if err != nil {
		return err
	}
	if _, err = s.app.Publishing.Publish(ctx, actor, support, publishing.Upload{Bundle: archive, Promote: true}); err != nil {
		return err
	}
	tx := s.app.DB.Read(ctx)
	listing, err := s.app.FindSkill(tx, actor, badHotfix.skill)
	if err != nil {
		return err
	}
	return health.RecordEvent(tx, health.BreakerEvent{
		SkillID: listing.ID, VersionID: listing.Current().ID, At: s.clock.Now().Add(hotfixBefore / 2),
		Stage: string(gateway.Degraded), Reason: "2 calls failed in a row (made up for the demo).",
	})
}
