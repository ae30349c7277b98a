package releasing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"skillyard/internal/alert"
	"skillyard/internal/app/core"
	"skillyard/internal/app/marketplace"
	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/notify"
	"skillyard/internal/query"
	"skillyard/internal/rollout"
)

// Undecided is the alert that asks an owner to decide on a canary with too little traffic.
const Undecided alert.Kind = "canary_undecided"

// JudgeCanaries withdraws the canaries that are worse, moves the sound ones on, and asks about the rest.
// Any number of replicas may run it at once.
func (s *Service) JudgeCanaries(ctx context.Context) error {
	skillIDs, err := query.CanariesToJudge(s.DB.Read(ctx), Undecided, s.Clock.Now())
	for _, id := range skillIDs {
		err = errors.Join(err, s.judge(ctx, id))
	}
	return err
}

// judge looks without a lock first, since most looks find nothing to do and a change drops every cache.
func (s *Service) judge(ctx context.Context, skillID int64) error {
	if found, err := look(s.DB.Read(ctx), skillID, s.Clock.Now()); err != nil || !found.needsAction() {
		return err
	}
	return s.Change(ctx, authz.System(), func(ch *core.Change) error {
		if err := catalog.Lock(ch.Tx); err != nil {
			return err
		}
		found, err := look(ch.Tx, skillID, ch.Now)
		if err != nil {
			return err
		}
		return found.act(ch)
	})
}

// findings are what one look at a skill's canaries found.
type findings struct {
	listing *catalog.Listing
	// decided and undecided are each the first such canary, or nil.
	decided, undecided *Canary
	asked              bool
}

func look(tx db.Tx, skillID int64, now time.Time) (f findings, err error) {
	if f.listing, err = catalog.FindByID(tx, skillID); err != nil {
		return f, err
	}
	canaries, err := canariesOf(tx, f.listing, now)
	if err != nil {
		return f, err
	}
	for _, canary := range slices.Backward(canaries) {
		switch canary.Verdict() {
		case rollout.Worse, rollout.Sound:
			f.decided = &canary
		case rollout.Undecided:
			f.undecided = &canary
		case rollout.Watching:
		}
	}
	open, err := alert.Open(tx, skillID)
	f.asked = slices.ContainsFunc(open, func(a alert.Alert) bool { return a.Kind == Undecided })
	return f, err
}

func (f findings) needsAction() bool { return f.decided != nil || f.asked != (f.undecided != nil) }

func (f findings) act(ch *core.Change) (err error) {
	if c := f.undecided; c != nil {
		err = ch.FireAlert(f.listing, Undecided, alert.Yellow, fmt.Sprintf(
			"%s %s has too little traffic to judge. %s Promote it or roll it back on its Releases page.", f.listing.Name, c.Version.Version, c.Reason()))
	} else {
		err = ch.ResolveAlert(f.listing, Undecided)
	}
	switch {
	case err != nil || f.decided == nil:
		return err
	case f.decided.Verdict() == rollout.Worse:
		err = withdraw(ch, f.listing, f.decided)
	default:
		err = advance(ch, f.listing, f.decided)
	}
	if err != nil {
		return err
	}
	return marketplace.Follow(ch, f.listing)
}

func withdraw(ch *core.Change, listing *catalog.Listing, c *Canary) error {
	if err := publishing.Withdraw(ch, listing, c.Version, c.Reason()); err != nil {
		return err
	}
	return tellOwners(ch, listing, "release.withdrawn", c.Version.Version+" was withdrawn. "+c.Reason())
}

func advance(ch *core.Change, listing *catalog.Listing, c *Canary) error {
	share := rollout.NextShare(c.Version.CanaryPercent)
	if err := publishing.Promote(ch, listing, c.Version, share, c.Reason()); err != nil || share < 100 {
		return err
	}
	return tellOwners(ch, listing, "release.finished", c.Version.Version+" passed its canary, and is now the stable version.")
}

func tellOwners(ch *core.Change, listing *catalog.Listing, kind, news string) error {
	return ch.NotifyTeam(listing.TeamID, authz.Release, notify.Message{Kind: kind, Title: listing.Name + " " + news, Link: "/skills/" + listing.Name + "/releases"})
}
