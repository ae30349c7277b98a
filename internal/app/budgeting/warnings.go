package budgeting

import (
	"context"
	"fmt"
	"slices"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/notify"
)

const (
	warningsLock = "budget warnings"
	// In a month's first days its grants may still be on their way, so the forecast raises no alarm.
	quietDays = 3

	half, mostly, usedUp, forecast = "50", "80", "100", "forecast"
)

var levels = []string{half, mostly, forecast, usedUp}

// limit is a budget or a cap, as warnings see it.
type limit struct {
	Use
	team  Budget
	capID int64
	// name starts a sentence.
	name, link string
}

// limits is all of them at one moment.
type limits struct {
	all   []limit
	month ledger.Month
	quiet bool
}

func limitsIn(tx db.Tx, scope authz.Scope, now time.Time) (l limits, err error) {
	settings, err := ledger.ReadSettings(tx)
	if err != nil {
		return l, err
	}
	l.month, l.quiet = settings.Month(now), settings.Day(now).Day() <= quietDays
	budgets, err := budgetsIn(tx, scope, "", now)
	if err != nil {
		return l, err
	}
	teams := map[int64]Budget{}
	for _, b := range budgets {
		teams[b.TeamID] = b
		l.all = append(l.all, limit{Use: b.Use, team: b, name: "The budget of " + b.Name, link: budgetPath(b.Slug)})
	}
	caps, err := capsIn(tx, scope, now)
	for _, c := range caps {
		// A cap of zero is a stop that somebody meant.
		if team := teams[c.teamID]; c.Amount > 0 {
			l.all = append(l.all, limit{c.Use, team, c.id, fmt.Sprintf("The cap on %s in %s", c.Name, team.Name), "/teams/" + team.Slug + "/billing/caps"})
		}
	}
	return l, err
}

func (l limit) warning(level string) ledger.Warning {
	return ledger.Warning{TeamID: l.team.TeamID, CapID: l.capID, Level: level}
}

func (u Use) reached(level string, quiet bool) bool {
	switch level {
	case half:
		return u.Spent > 0 && u.Spent*2 >= u.Amount
	case mostly:
		return u.Spent > 0 && u.Spent*5 >= u.Amount*4
	case forecast:
		return u.AtRisk() && !u.UsedUp() && !quiet
	}
	return u.UsedUp()
}

func (l limit) title(level string) string {
	sum := func(a money.Amount) string { return a.String() + " " + l.team.Currency }
	switch {
	case level == forecast:
		return fmt.Sprintf("%s is forecast to run out this month: %s against %s", l.name, sum(l.Forecast), sum(l.Amount))
	case level == usedUp && l.Left() > 0:
		return fmt.Sprintf("%s is as good as 100%% used: %s is left, and a call needs %s", l.name, sum(l.Left()), sum(l.dearestCall))
	case level == usedUp:
		return fmt.Sprintf("%s is 100%% used, so paid calls are refused", l.name)
	}
	return fmt.Sprintf("%s has reached %s%%: %s of %s", l.name, level, sum(l.Spent), sum(l.Amount))
}

// Warn sends the warnings that are due. Any number of replicas may run it at once.
func (s *Service) Warn(ctx context.Context) error {
	var looked *look
	err := s.QuietChange(ctx, authz.System(), func(ch *core.Change) error {
		if got, err := ch.TryLock(warningsLock); !got {
			return err
		}
		scope, next, err := s.lastLook.Load().next(ch.Tx, ch.Now)
		if err != nil || scope.Empty() {
			return err
		}
		// Until the month has been turned, its allowances are missing and its caps are the last one's.
		months, err := ledger.ReadMonths(ch.Tx)
		if err != nil {
			return err
		}
		limits, err := limitsIn(ch.Tx, scope, ch.Now)
		if err != nil || months.Open != limits.month {
			return err
		}
		sent, err := ledger.WarningsSent(ch.Tx, limits.month)
		for _, l := range limits.all {
			for _, level := range levels {
				if err == nil && l.reached(level, limits.quiet) && !sent[l.warning(level)] {
					err = l.warn(ch, level)
				}
			}
		}
		looked = next
		return err
	})
	if err == nil && looked != nil {
		s.lastLook.Store(looked)
	}
	return err
}

func (l limit) warn(ch *core.Change, level string) error {
	if err := l.warning(level).MarkSent(ch.Tx, l.team.Month); err != nil {
		return err
	}
	message := notify.Message{Kind: "budget.warning", Title: l.title(level), Link: l.link}
	people, err := ch.MembersWhoMay(l.team.TeamID, authz.RequestBudget)
	if err == nil && l.capID == 0 && (level == usedUp || level == forecast) {
		var finance []int64
		finance, err = ch.PeopleWhoMay(authz.Grant)
		people = append(people, finance...)
	}
	if err != nil {
		return err
	}
	slices.Sort(people)
	return ch.NotifyInTeam(l.team.TeamID, slices.Compact(people), message)
}

// rearm lets a warning go out again if its limit has been raised so far that it no longer holds.
// Otherwise a team that was topped up would run dry a second time in silence.
func rearm(tx db.Tx, scope authz.Scope, before limits, now time.Time) error {
	amounts := map[ledger.Warning]money.Amount{}
	for _, l := range before.all {
		amounts[l.warning("")] = l.Amount
	}
	after, err := limitsIn(tx, scope, now)
	if err != nil {
		return err
	}
	sent, err := ledger.WarningsSent(tx, after.month)
	for _, l := range after.all {
		for _, level := range levels {
			holds := l.reached(level, false) || level == forecast && l.AtRisk()
			if err == nil && l.Amount > amounts[l.warning("")] && sent[l.warning(level)] && !holds {
				err = l.warning(level).Rearm(tx, after.month)
			}
		}
	}
	return err
}

// Low is a budget or a cap that is used up, 80% used, or forecast to run out.
type Low struct {
	Use
	// Name is such as "The budget of Support", and Link is its page.
	Name, Link string
	IsCap      bool
}

// LowLimits lists the low budgets that the actor may read, and the low caps that the actor may raise.
func (s *Service) LowLimits(ctx context.Context, actor authz.Actor) (low []Low, err error) {
	limits, err := limitsIn(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadBilling), s.Clock.Now())
	for _, l := range limits.all {
		concerns := l.capID == 0 || s.Policy.Allows(actor, authz.ManageCaps, authz.Team(l.team.TeamID))
		if concerns && (l.UsedUp() || l.reached(mostly, limits.quiet) || l.reached(forecast, limits.quiet)) {
			low = append(low, Low{Use: l.Use, Name: l.name, Link: l.link, IsCap: l.capID != 0})
		}
	}
	return low, err
}
