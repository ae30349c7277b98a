package export

import (
	"slices"
	"strings"

	"skillyard/internal/query"
)

// Group is what a row stands for.
type Group string

// The groups. Detail is a row for each day, team, agent, version and kind of entry.
const (
	Detail       Group = "detail"
	ByTeam       Group = "team"
	ByCostCentre Group = "cost_centre"
	BySkill      Group = "skill"
	ByAgent      Group = "agent"
	ByDay        Group = "day"
	ByCall       Group = "call"
)

// Groups lists them as a form offers them.
var Groups = []Group{Detail, ByTeam, ByCostCentre, BySkill, ByAgent, ByDay, ByCall}

// Words is the group as it reads in a sentence.
func (g Group) Words() string { return strings.ReplaceAll(string(g), "_", " ") }

var detailFacets = []query.Facet{
	query.FacetTeam, query.FacetCaller, query.FacetSkill, query.FacetVersion, query.FacetProvider, query.FacetKind, query.FacetCostCentre,
}

var groupFacets = map[Group][]query.Facet{
	Detail:       slices.Concat([]query.Facet{query.FacetDay}, detailFacets),
	ByTeam:       {query.FacetTeam},
	ByCostCentre: {query.FacetCostCentre},
	BySkill:      {query.FacetSkill, query.FacetProvider},
	ByAgent:      {query.FacetTeam, query.FacetCaller},
	ByDay:        {query.FacetDay},
	ByCall:       slices.Concat([]query.Facet{query.FacetDay, query.FacetEntry}, detailFacets),
}

// Facets is the month, what tells the group's rows apart, and any more that a format cannot do without.
func (g Group) Facets(more ...query.Facet) []query.Facet {
	facets := []query.Facet{query.FacetMonth}
	for _, facet := range slices.Concat(groupFacets[g], more) {
		if !slices.Contains(facets, facet) {
			facets = append(facets, facet)
		}
	}
	return facets
}

const detailColumns = "month date team agent skill version provider_team calls units amount currency team_name caller_id cost_centre kind corrects_month refunded_calls"

var groupColumns = map[Group]string{
	Detail:       detailColumns,
	ByTeam:       "period team team_name calls refunded_calls amount currency",
	ByCostCentre: "period cost_centre calls refunded_calls amount currency",
	BySkill:      "period skill provider_team calls refunded_calls units amount currency",
	ByAgent:      "period team team_name agent caller_id calls refunded_calls amount currency",
	ByDay:        "month date calls refunded_calls amount currency",
	ByCall:       detailColumns + " time call_id memo",
}

// Rows is how many rows the group's table has.
func (s Source) Rows(g Group) (int64, error) { return s.Count(s.Tx, groupFacets[g]) }

// Charges is the group's table, without the columns that are named.
func (s Source) Charges(g Group, without ...string) Table {
	all := s.fields()
	var fields []Field
	for name := range strings.FieldsSeq(groupColumns[g]) {
		if !slices.Contains(without, name) {
			fields = append(fields, all[slices.IndexFunc(all, func(f Field) bool { return f.Name == name })])
		}
	}
	return s.Table(groupFacets[g], fields)
}

func (s Source) fields() []Field {
	period := s.From.Format("2006-01-02") + " to " + s.To.Format("2006-01-02")
	type charge = *query.Charge
	return []Field{
		{Column{"period", "Period", Text, 24}, func(charge) any { return period }},
		{Column{"month", "Month", Text, 10}, func(c charge) any { return c.Day.Format("2006-01") }},
		{Column{"date", "Date", Date, 12}, func(c charge) any { return c.Day }},
		{Column{"time", "Time", Moment, 20}, func(c charge) any { return c.At.In(s.Zone) }},
		{Column{"team", "Team", Text, 16}, func(c charge) any { return c.Team }},
		{Column{"team_name", "Team name", Text, 24}, func(c charge) any { return c.TeamName }},
		{Column{"cost_centre", "Cost centre", Text, 16}, func(c charge) any { return c.CostCentre }},
		{Column{"agent", "Agent", Text, 26}, func(c charge) any { return c.Caller }},
		{Column{"caller_id", "Caller id", Text, 20}, func(c charge) any { return c.CallerID }},
		{Column{"skill", "Skill", Text, 26}, func(c charge) any { return c.Skill }},
		{Column{"version", "Version", Text, 10}, func(c charge) any { return c.Version }},
		{Column{"provider_team", "Provider", Text, 16}, func(c charge) any { return c.ProviderTeam }},
		{Column{"kind", "Kind", Text, 10}, func(c charge) any { return string(c.Kind) }},
		{Column{"corrects_month", "Corrects", Text, 11}, func(c charge) any { return c.Corrects }},
		{Column{"call_id", "Call id", Text, 38}, func(c charge) any { return c.CallID }},
		{Column{"memo", "Reason", Text, 30}, func(c charge) any { return c.Memo }},
		{Column{"calls", "Calls", Count, 11}, func(c charge) any { return c.Calls }},
		{Column{"refunded_calls", "Refunded", Count, 13}, func(c charge) any { return c.RefundedCalls }},
		{Column{"units", "Units", Count, 11}, func(c charge) any { return c.Units }},
		{Column{"amount", "Amount", Money, 17}, func(c charge) any { return c.Amount }},
		{Column{"currency", "Currency", Text, 11}, func(charge) any { return s.Currency }},
	}
}
