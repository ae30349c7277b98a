package query

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/money"
	"skillyard/internal/paging"
)

// LedgerLine is an entry as one of its sides sees it.
type LedgerLine struct {
	ID      int64
	At, Day time.Time
	// Kind is a ledger.Kind or, for the provider, "earning" or "earning_refund".
	Kind string
	// Amount is negative when money left.
	Amount money.Amount
	// By is the agent or person who called, or who made the entry.
	By   string
	Memo string
	// Corrects is the closed month that a late correction is about.
	Corrects string
	// Team paid and Provider earned.
	Team, TeamName         string
	Provider, ProviderName string
	// The rest is set for charges and refunds.
	CallID  uuid.UUID
	Skill   string
	Version string
	Units   int64
}

// seen selects the kind and the signed amount, given what an entry cost and what it funded.
func (s side) seen(cost, funds string) string {
	if s.earning {
		return "CASE kind WHEN 'charge' THEN 'earning' ELSE 'earning_refund' END AS kind, (" + cost + ")::bigint AS amount"
	}
	return "kind, (" + funds + " - " + cost + ")::bigint AS amount"
}

// LedgerLines lists entries, newest first.
func LedgerLines(tx db.Tx, scope authz.Scope, f LedgerFilter, page paging.Request) (paging.Page[LedgerLine], error) {
	last, err := page.Number()
	if err != nil {
		return paging.Page[LedgerLine]{}, err
	}
	if f.Caller != nil && f.TeamID == 0 {
		if f.TeamID, err = f.onlyPayer(tx); err != nil {
			return paging.Page[LedgerLine]{}, err
		}
	}
	// One team's lines have an index in the order of ids. All others are read along the days.
	oneTeam := f.TeamID != 0 || f.ProviderID != 0 || !scope.All && len(scope.TeamIDs) == 1
	order, earlier := "e.day DESC, e.id DESC", "(day, id) %s (SELECT day, id FROM ledger_entries WHERE id = ?)"
	var lowest, highest int64
	if oneTeam {
		order, earlier = "e.id DESC", "id %s ?"
		if lowest, highest, err = f.idsOfPeriod(tx); err != nil {
			return paging.Page[LedgerLine]{}, err
		}
	}
	var payers []int64
	var smallCentre bool
	if f.CostCentre != "" {
		if payers, smallCentre, err = teamsOfSmallCentre(tx, f.Month, f.CostCentre); err != nil {
			return paging.Page[LedgerLine]{}, err
		}
	}
	// Each side is cut to a page before anything is joined.
	var sides []any
	for _, s := range f.sides() {
		q := f.entries(tx, scope, s).Select("id, at, day, memo, call_id, units, version_id, agent_id, user_id, team_id, provider_team_id, corrects_month, " +
			s.seen("cost_of(kind, amount)", "funds_of(kind, amount)"))
		if oneTeam {
			q = q.Where("month = ? AND id BETWEEN ? AND ?", f.Month.First(), lowest, highest)
		}
		if smallCentre {
			q = q.Where("month = ? AND team_id IN ?", f.Month.First(), payers)
		}
		if last > 0 {
			comparison := "<"
			if s.earning && last%2 == 1 {
				comparison = "<="
			}
			q = q.Where(fmt.Sprintf(earlier, comparison), last/2)
		}
		sides = append(sides, q.Order(order).Limit(page.Size()+1))
	}
	var lines []LedgerLine
	err = union(tx, sides).
		Select(`e.id, e.at, e.day, e.kind, e.amount, e.memo, e.call_id, e.units, coalesce(a.name, u.name) AS by, s.name AS skill, v.version,
			t.slug AS team, t.name AS team_name, p.slug AS provider, p.name AS provider_name, ` + correctedMonth + ` AS corrects`).
		Joins(`LEFT JOIN agents a ON a.id = e.agent_id
			LEFT JOIN users u ON u.id = e.user_id
			LEFT JOIN skill_versions v ON v.id = e.version_id
			LEFT JOIN skills s ON s.id = v.skill_id
			LEFT JOIN teams t ON t.id = e.team_id
			LEFT JOIN teams p ON p.id = e.provider_team_id`).
		Order(order + ", e.kind LIKE 'earning%'").Limit(page.Size() + 1).Find(&lines).Error
	return paging.Cut(page, lines, LedgerLine.cursor), err
}

// onlyPayer is the team that has all of the matching lines, or zero. No index has a caller's lines, but one has its team's.
func (f LedgerFilter) onlyPayer(tx db.Tx) (teamID int64, err error) {
	err = f.detail(daysOf(tx, f.Month), "corrects").Select("CASE count(DISTINCT team_id) WHEN 1 THEN min(team_id) ELSE 0 END").Row().Scan(&teamID)
	return teamID, err
}

// idsOfPeriod bounds the entries of the day or month, so that a reading in the order of ids passes over none that came later.
func (f LedgerFilter) idsOfPeriod(tx db.Tx) (lowest, highest int64, err error) {
	first, last := f.Month.First(), f.Month.Last()
	if !f.Day.IsZero() {
		first, last = f.Day, f.Day
	}
	err = tx.Raw(`
		SELECT coalesce(min((SELECT min(id) FROM ledger_entries WHERE day = d.day)), 0), coalesce(max((SELECT max(id) FROM ledger_entries WHERE day = d.day)), 0)
		FROM (SELECT ?::date + generate_series(0, ?::date - ?::date)) d (day)`, first, last, first).Row().Scan(&lowest, &highest)
	return lowest, highest, err
}

// cursor is odd for the payer's side of an entry, since a page may end between that and the provider's.
func (l LedgerLine) cursor() string {
	if strings.HasPrefix(l.Kind, "earning") {
		return fmt.Sprint(2 * l.ID)
	}
	return fmt.Sprint(2*l.ID + 1)
}

func union(tx db.Tx, parts []any) *gorm.DB {
	return tx.Table("("+strings.Join(slices.Repeat([]string{"(?)"}, len(parts)), " UNION ALL ")+") e", parts...)
}

// KindTotal adds up the lines of one kind.
type KindTotal struct {
	Kind   string
	Calls  int64
	Amount money.Amount
}

// LedgerTotals adds up all the lines that LedgerLines would page through, from the running totals.
func LedgerTotals(tx db.Tx, scope authz.Scope, f LedgerFilter) (totals []KindTotal, err error) {
	var parts []any
	add := func(q *gorm.DB, columns string) { parts = append(parts, q.Select(columns).Group("e.kind")) }
	for _, s := range f.sides() {
		if f.monthly() {
			add(f.narrow(tx.Table("ledger_months e").Where("month = ?", f.Month.First()), scope, s),
				"sum(calls)::bigint AS calls, "+s.seen("sum(cost)", "sum(funds)"))
			continue
		}
		add(f.detail(f.narrow(daysOf(tx, f.Month).Table("ledger_days e"), scope, s), "corrects"),
			"sum(calls)::bigint AS calls, "+s.seen("sum(cost)", "0"))
		// Funds have no totals by day, but they are few.
		add(f.entries(tx, scope, s).Where("kind IN ('grant', 'allowance', 'expiry')"),
			"0::bigint AS calls, "+s.seen("0", "sum(funds_of(kind, amount))"))
	}
	err = union(tx, parts).Order("abs(amount) DESC, kind").Find(&totals).Error
	return totals, err
}
