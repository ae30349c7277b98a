package query

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/gateway"
	"skillyard/internal/paging"
)

// callsAStep is about how many records one step of a search looks at.
const callsAStep = 4000

// CallList is a page of calls. If the search ran out of patience, it is short, and SearchedTo is how far back it got.
type CallList struct {
	paging.Page[Call]
	SearchedTo time.Time
}

// SearchCalls lists calls, newest first. No index serves every filter, since each would make a call dearer. So it
// steps back through time along each index that has all the matches, in turns: the sparsest gets furthest.
// With no patience given, it goes on until the page is full or the calls run out.
func SearchCalls(tx db.Tx, scope CallScope, filter CallFilter, page paging.Request, patience time.Duration) (list CallList, err error) {
	s := callSearch{scope: scope, filter: filter, wanted: page.Size() + 1, below: uuid.Max}
	if page.Cursor != "" {
		if s.below, err = uuid.Parse(page.Cursor); err != nil {
			return list, paging.BadCursor()
		}
	}
	paths, err := s.paths(tx)
	if err != nil {
		return list, err
	}
	if len(paths) == 0 || filter.TraceID != "" {
		list.Page, err = Calls(tx, scope, filter, page)
		return list, err
	}
	if err := tx.Transaction(func(inner *gorm.DB) error { return s.run(db.Tx{DB: inner}, paths, patience) }); err != nil {
		return list, err
	}
	found, err := CallsByID(tx, scope, s.found)
	list.Page = paging.Cut(page, found, func(c Call) string { return c.ID.String() })
	if !s.done {
		list.Next, list.SearchedTo = s.below.String(), calls.Began(s.below)
	}
	return list, err
}

type callSearch struct {
	scope  CallScope
	filter CallFilter
	wanted int
	// found is the matches from below on.
	found []uuid.UUID
	below uuid.UUID
	done  bool
}

// strand is the calls that the index on a column has, in order of id, under each of some keys.
type strand struct {
	column, kind string
	keys         []string
}

func strandOf(column string, ids []int64) strand {
	keys := make([]string, len(ids))
	for i, id := range ids {
		keys[i] = strconv.FormatInt(id, 10)
	}
	return strand{column, "bigint", keys}
}

func (s *callSearch) run(tx db.Tx, paths [][]strand, patience time.Duration) error {
	began := time.Now()
	// A step stops early only if it reads in an index's order.
	err := tx.Exec("SET LOCAL enable_bitmapscan = off; SET LOCAL plan_cache_mode = force_custom_plan").Error
	for turn := 0; err == nil && !s.done && (turn < len(paths) || patience == 0 || time.Since(began) < patience); turn++ {
		err = s.step(tx, paths[turn%len(paths)])
	}
	return err
}

// paths lists the ways to go. The strands of each hold every match between them.
func (s *callSearch) paths(tx db.Tx) (paths [][]strand, err error) {
	f, teams := s.filter, s.scope.Teams
	ids := func(sql string, args ...any) (ids []int64) {
		err = cmp.Or(err, tx.Raw(sql, args...).Scan(&ids).Error)
		return ids
	}
	if f.Outcome != "" && f.Outcome != gateway.Succeeded {
		paths = append(paths, []strand{{"outcome", "text", []string{string(f.Outcome)}}})
	}
	if agent := cmp.Or(f.AgentID, s.scope.onlyAgent()); agent != 0 {
		paths = append(paths, []strand{strandOf("team_id", ids("SELECT team_id FROM agents WHERE id = ?", agent))})
	} else if f.TeamID != 0 {
		paths = append(paths, []strand{strandOf("team_id", []int64{f.TeamID})})
	}
	if f.Skill != "" {
		paths = append(paths, []strand{strandOf("skill_id", ids("SELECT id FROM skills WHERE lower(name) = lower(?)", f.Skill))})
	} else if f.ProviderTeamID != 0 {
		paths = append(paths, []strand{strandOf("skill_id", ids("SELECT id FROM skills WHERE team_id = ?", f.ProviderTeamID))})
	}
	if !teams.All && s.scope.onlyAgent() == 0 {
		paths = append(paths, []strand{strandOf("team_id", teams.TeamIDs), strandOf("skill_id", ids("SELECT id FROM skills WHERE team_id IN ?", teams.TeamIDs))})
	}
	return paths, err
}

// step takes the matches from s.below down to where the first of the keys has used up its share of the step.
func (s *callSearch) step(tx db.Tx, path []strand) error {
	keys, missing := 1, s.wanted-len(s.found)
	for _, strand := range path {
		keys += len(strand.keys)
	}
	var parts []any
	for _, strand := range path {
		share := max(2*callsAStep/keys, missing)
		along := s.filter.period(tx.Table("calls c")).Where("c."+strand.column+" = k AND c.id < ?", s.below)
		if strand.column == "outcome" {
			// This repeats the condition of calls_by_outcome, which has every filter's column and so is quick to read.
			along, share = along.Where("c.outcome <> 'succeeded'"), 10*share
		}
		along = along.Select("c.id, (? AND ?) IS TRUE AS matches, row_number() OVER (ORDER BY c.id DESC) = ? AS last", s.scope.condition(), s.filter.condition(), share).
			Order("c.id DESC").Limit(share)
		parts = append(parts, tx.Raw("SELECT c.* FROM unnest(string_to_array(?, ' ')::"+strand.kind+"[]) k, LATERAL (SELECT * FROM (?) c WHERE matches OR last LIMIT ?) c",
			strings.Join(strand.keys, " "), along, missing))
	}
	var seen []struct {
		ID            uuid.UUID
		Matches, Last bool
	}
	err := union(tx, parts).Select("id, matches, bool_or(last) AS last").Group("id, matches").Order("id DESC").Limit(missing).Scan(&seen).Error
	for _, call := range seen {
		if call.Matches {
			s.found = append(s.found, call.ID)
		}
		if call.Last && len(s.found) < s.wanted {
			s.below = call.ID
			return nil
		}
	}
	s.done = true
	return err
}
