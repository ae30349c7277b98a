package query_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"skillyard/internal/authz"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/gateway"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Team 1 and skill 2 are each busy, and meet once in 3,001 calls. Agent 3, of team 1, calls as seldom.
const manyCalls = `
	INSERT INTO teams (slug, name, created_at) SELECT 't' || n, 't' || n, now() FROM generate_series(1, 3) n;
	INSERT INTO agents (team_id, name, created_at) VALUES (1, 'a', now()), (2, 'b', now()), (1, 'c', now());
	INSERT INTO users (email, name, role, password_hash, created_at) VALUES ('owner@example.com', 'Owner', 'member', '', now());
	INSERT INTO skills (name, name_key, team_id, owner_id, revision, created_at, updated_at)
		SELECT 's' || n, 's' || n, team, 1, n, now(), now() FROM unnest(ARRAY[1, 3, 3]) WITH ORDINALITY s (team, n);
	INSERT INTO calls (id, started_at, duration_us, team_id, agent_id, skill_id, provider_team_id, units, cost, abandoned, outcome, authorized_by)
	SELECT lowest_call_id(at), at, 1, 1 + n % 2, CASE WHEN n % 5002 = 0 THEN 3 ELSE 1 + n % 2 END, skill, CASE skill WHEN 1 THEN 1 ELSE 3 END, 0, 0, false,
		CASE WHEN n % 7 = 0 THEN 'failed' ELSE 'succeeded' END, ''
	FROM generate_series(1, 24000) n, LATERAL (SELECT '2020-01-01Z'::timestamptz + n * interval '1 minute',
		CASE WHEN n % 3001 = 0 THEN 2 WHEN n % 997 = 0 THEN 3 ELSE 1 + n % 2 END) made (at, skill);
	ANALYZE calls`

func TestASearchInStepsFindsWhatOneQueryDoes(t *testing.T) {
	t.Parallel()
	tx := dbtest.Open(t).Read(t.Context())
	require.NoError(t, tx.Exec(manyCalls).Error)
	teams := func(ids ...int64) query.CallScope { return query.CallScope{Teams: authz.Scope{TeamIDs: ids}} }
	day := time.Date(2020, 1, 3, 0, 0, 0, 0, time.UTC)
	const wanted = 12
	var shortPages, matches int
	for _, scope := range []query.CallScope{{Teams: authz.Scope{All: true}}, teams(1), teams(2, 3), teams(), {Own: teams(1).Teams, AgentID: 3}} {
		for _, filter := range []query.CallFilter{
			{}, {TeamID: 1, Skill: "S2"}, {AgentID: 3}, {ProviderTeamID: 3, TeamID: 1}, {Skill: "s3", Outcome: gateway.Failed},
			{Outcome: gateway.Unknown}, {Skill: "none"}, {Skill: "s3", From: day, Until: day.AddDate(0, 0, 1)},
		} {
			want, err := query.Calls(tx, scope, filter, paging.Request{Limit: wanted})
			require.NoError(t, err)
			matches += len(want.Items)
			for _, patience := range []time.Duration{0, time.Nanosecond} {
				var got []query.Call
				for page, more := (paging.Request{Limit: 5}), true; more && len(got) < wanted; {
					list, err := query.SearchCalls(tx, scope, filter, page, patience)
					require.NoError(t, err)
					got, page.Cursor, more = append(got, list.Items...), list.Next, list.Next != ""
					if more && len(list.Items) < page.Limit {
						require.NotZero(t, patience)
						require.NotZero(t, list.SearchedTo)
						shortPages++
					}
				}
				require.Equal(t, idsOf(want.Items), idsOf(got[:min(len(got), wanted)]), "%+v in %+v", filter, scope)
			}
		}
	}
	require.Positive(t, shortPages)
	require.Greater(t, matches, 100)
}

func idsOf(calls []query.Call) (ids []uuid.UUID) {
	for _, call := range calls {
		ids = append(ids, call.ID)
	}
	return ids
}
