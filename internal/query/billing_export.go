package query

import (
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
)

// Charge is a sum of charges and corrections. Only the facets that were asked for are filled in.
type Charge struct {
	Month, Day, At time.Time
	Team, TeamName string
	CostCentre     string
	// Caller is the name of the agent or person, and CallerID tells namesakes apart.
	Caller, CallerID           string
	Skill, Version             string
	ProviderTeam, ProviderName string
	ProviderCostCentre         string
	Kind                       ledger.Kind
	// Corrects is the closed month that a late correction is about.
	Corrects string
	// Unit and ListPrice are the version's published price.
	Unit, ListPrice string
	EntryID         int64
	CallID, Memo    string

	Usage
	RefundedCalls, RefundedUnits int64
}

// Facet is something that charges can be told apart by.
type Facet int

// The facets. FacetEntry keeps each entry of the ledger apart.
const (
	FacetMonth Facet = iota
	FacetDay
	FacetEntry
	FacetTeam
	FacetCostCentre
	FacetCaller
	FacetSkill
	FacetVersion
	FacetProvider
	FacetProviderCostCentre
	FacetKind
	FacetPrice
)

type chargeColumn struct {
	sql  string
	into any
}

func (c *Charge) columns(facets []Facet) (columns []chargeColumn) {
	all := map[Facet][]chargeColumn{
		FacetMonth:      {{"e.day - extract(day FROM e.day)::int + 1", &c.Month}},
		FacetDay:        {{"e.day", &c.Day}},
		FacetEntry:      {{"e.id", &c.EntryID}, {"e.at", &c.At}, {"coalesce(e.call_id::text, '')", &c.CallID}, {"e.memo", &c.Memo}},
		FacetTeam:       {{"t.slug", &c.Team}, {"t.name", &c.TeamName}},
		FacetCostCentre: {{"coalesce(tc.code, '')", &c.CostCentre}},
		FacetCaller: {
			{"coalesce(a.name, u.name, '')", &c.Caller}, {"coalesce('agent:' || a.id, 'user:' || u.email, '')", &c.CallerID},
		},
		FacetSkill:              {{"coalesce(s.name, '')", &c.Skill}},
		FacetVersion:            {{"coalesce(v.version, '')", &c.Version}},
		FacetProvider:           {{"coalesce(p.slug, '')", &c.ProviderTeam}, {"coalesce(p.name, '')", &c.ProviderName}},
		FacetProviderCostCentre: {{"coalesce(pc.code, '')", &c.ProviderCostCentre}},
		FacetKind:               {{"e.kind", &c.Kind}, {"e.corrects", &c.Corrects}},
		FacetPrice:              {{"coalesce(price.unit, '')", &c.Unit}, {"coalesce(price.each, '0')", &c.ListPrice}},
	}
	for _, facet := range facets {
		columns = append(columns, all[facet]...)
	}
	return columns
}

// ChargeSpan is the charges to some teams from one date to another, both included.
type ChargeSpan struct {
	Scope    authz.Scope
	From, To time.Time
}

// source reads no call records, since the ledger outlives them.
func (s ChargeSpan) source(tx db.Tx, entries bool) *gorm.DB {
	q := tx.Table("ledger_days")
	if entries {
		q = tx.Table("ledger_entries").Select(`id, at, day, team_id, provider_team_id, agent_id, user_id, version_id, kind, call_id, memo,
			coalesce(to_char(corrects_month, 'YYYY-MM'), '') AS corrects, (call_id IS NOT NULL)::int AS calls, units, cost_of(kind, amount) AS cost`).
			Where("month BETWEEN ? AND ? AND kind IN ('charge', 'refund', 'debit', 'credit')", s.From.AddDate(0, 0, 1-s.From.Day()), s.To)
	}
	return inScope(q, "team_id", s.Scope).Where("day BETWEEN ? AND ?", s.From, s.To)
}

// An adjustment's user is who made it, which is no caller. PostgreSQL drops the joins by key that a query does not use.
const chargeJoins = ` FROM (?) e
	LEFT JOIN teams t ON t.id = e.team_id
	LEFT JOIN teams p ON p.id = e.provider_team_id
	LEFT JOIN agents a ON a.id = e.agent_id
	LEFT JOIN users u ON u.id = e.user_id AND e.kind IN ('charge', 'refund')
	LEFT JOIN skill_versions v ON v.id = e.version_id
	LEFT JOIN skills s ON s.id = v.skill_id`

var facetJoins = map[Facet]string{
	FacetCostCentre:         ` LEFT JOIN cost_centre_spans tc ON tc.team_id = e.team_id AND e.day >= tc.from_day AND e.day < tc.until_day`,
	FacetProviderCostCentre: ` LEFT JOIN cost_centre_spans pc ON pc.team_id = e.provider_team_id AND e.day >= pc.from_day AND e.day < pc.until_day`,
	// OFFSET keeps each manifest from being parsed again for every row.
	FacetPrice: ` LEFT JOIN (SELECT id, readable(manifest) -> 'price' ->> 'unit' AS unit, readable(manifest) -> 'price' ->> 'each' AS each
		FROM skill_versions OFFSET 0) price ON price.id = e.version_id`,
}

var chargeFigures = []string{
	"(e.kind = 'charge')::int * e.calls", "(e.kind = 'charge')::int * e.units", "e.cost",
	"(e.kind = 'refund')::int * e.calls", "(e.kind = 'refund')::int * e.units",
}

// sums is the query for a row of each combination of the facets, and the positions of the facets' columns.
func (s ChargeSpan) sums(tx db.Tx, facets []Facet) (query *gorm.DB, positions string) {
	var selected, numbers []string
	for i, column := range new(Charge).columns(facets) {
		selected, numbers = append(selected, column.sql), append(numbers, strconv.Itoa(i+1))
	}
	joins, entries := chargeJoins, false
	for _, facet := range facets {
		joins, entries = joins+facetJoins[facet], entries || facet == FacetEntry
	}
	positions = strings.Join(numbers, ", ")
	for _, figure := range chargeFigures {
		if !entries {
			figure = "sum(" + figure + ")::bigint"
		}
		selected = append(selected, figure)
	}
	if !entries {
		joins += " GROUP BY " + positions
	}
	return tx.Raw("SELECT "+strings.Join(selected, ", ")+joins, s.source(tx, entries)), positions
}

// Count is how many rows Each would give.
func (s ChargeSpan) Count(tx db.Tx, facets []Facet) (n int64, err error) {
	sums, _ := s.sums(tx, facets)
	err = tx.Raw("SELECT count(*) FROM (?) sums", sums).Scan(&n).Error
	return n, err
}

// Each streams a sum for each combination of the facets, in their order. It fills the same Charge each time.
func (s ChargeSpan) Each(tx db.Tx, facets []Facet, visit func(*Charge) error) error {
	sums, positions := s.sums(tx, facets)
	rows, err := tx.Raw("? ORDER BY "+positions, sums).Rows()
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	var c Charge
	var into []any
	for _, column := range c.columns(facets) {
		into = append(into, column.into)
	}
	into = append(into, &c.Calls, &c.Units, (*int64)(&c.Amount), &c.RefundedCalls, &c.RefundedUnits)
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := visit(&c); err != nil {
			return err
		}
	}
	return rows.Err()
}
