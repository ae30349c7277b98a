package query

import (
	"time"

	"gorm.io/gorm"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/manifest"
)

// None is the corrected month that picks the lines without one.
const None = "none"

// Caller is an agent or else a person. Both are zero for the system itself.
type Caller struct{ AgentID, UserID int64 }

// LedgerFilter picks entries. Zero values do not narrow them.
type LedgerFilter struct {
	Month ledger.Month
	Day   time.Time
	// Kinds is the entries wanted of those in the budgets in scope. Earnings adds the charges
	// and refunds that reached the teams in scope as providers.
	Kinds    []ledger.Kind
	Earnings bool

	TeamID, ProviderID int64
	VersionIDs         []int64
	Caller             *Caller
	SubscriptionID     int64
	CostCentre         string
	Corrects           string
}

// side is the entries as those who pay see them, or those who earn.
type side struct {
	team, other string
	kinds       []ledger.Kind
	earning     bool
}

func (f LedgerFilter) sides() (sides []side) {
	if len(f.Kinds) > 0 {
		sides = append(sides, side{"team_id", "provider_team_id", f.Kinds, false})
	}
	if f.Earnings {
		sides = append(sides, side{"provider_team_id", "team_id", []ledger.Kind{ledger.KindCharge, ledger.KindRefund}, true})
	}
	return sides
}

// monthly reports whether the totals by month can answer.
func (f LedgerFilter) monthly() bool {
	return f.Day.IsZero() && f.VersionIDs == nil && f.Caller == nil && f.SubscriptionID == 0 && f.CostCentre == "" && f.Corrects == ""
}

// narrow applies what all three tables of the ledger have columns for.
func (f LedgerFilter) narrow(q *gorm.DB, scope authz.Scope, s side) *gorm.DB {
	q = inScope(q, s.team, scope).Where("kind IN ?", s.kinds)
	// A publisher may not learn its customers' cost centres by trying them.
	if s.earning && f.CostCentre != "" {
		q = inScope(q, s.other, scope)
	}
	if f.TeamID != 0 {
		q = q.Where("team_id = ?", f.TeamID)
	}
	if f.ProviderID != 0 {
		q = q.Where("provider_team_id = ?", f.ProviderID)
	}
	return q
}

// detail applies the rest, alike to entries and to their totals by day, so that the two cannot disagree.
func (f LedgerFilter) detail(q *gorm.DB, corrects string) *gorm.DB {
	if !f.Day.IsZero() {
		q = q.Where("day = ?", f.Day)
	}
	if f.VersionIDs != nil {
		q = q.Where(ofCalls).Where("version_id IN ?", f.VersionIDs)
	}
	if c := f.Caller; c != nil && c.AgentID != 0 {
		q = q.Where(ofCalls).Where("agent_id = ?", c.AgentID)
	} else if c != nil {
		q = q.Where(ofCalls).Where("coalesce(agent_id, 0) = 0 AND coalesce(user_id, 0) = ?", c.UserID)
	}
	if f.SubscriptionID != 0 {
		q = q.Where("subscription_id = ?", f.SubscriptionID)
	}
	if f.CostCentre != "" {
		q = inCostCentre(q, f.Month, f.CostCentre)
	}
	if f.Corrects == None {
		q = q.Where(corrects + " = ''")
	} else if f.Corrects != "" {
		q = q.Where("kind <> 'charge' AND "+corrects+" = ?", f.Corrects)
	}
	return q
}

const correctedMonth = "coalesce(to_char(corrects_month, 'YYYY-MM'), '')"

func (f LedgerFilter) entries(tx db.Tx, scope authz.Scope, s side) *gorm.DB {
	q := tx.Table("ledger_entries e").Where("day BETWEEN ? AND ?", f.Month.First(), f.Month.Last())
	return f.detail(f.narrow(q, scope, s), correctedMonth)
}

// VersionsOf lists the ids of a skill's versions.
func VersionsOf(tx db.Tx, skill string) (ids []int64, err error) {
	err = tx.Raw(`SELECT v.id FROM skill_versions v JOIN skills s ON s.id = v.skill_id WHERE s.name_key = ?`, manifest.NameKey(skill)).Scan(&ids).Error
	return append([]int64{}, ids...), err
}
