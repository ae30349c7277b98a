package authz

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/policies"
)

func TestATeamRoleHoldsOnlyInItsTeam(t *testing.T) {
	policy, err := Load()
	require.NoError(t, err)
	owner := Actor{UserID: 1, Teams: []Seat{{TeamID: 7, Role: Owner}, {TeamID: 8, Role: Member}}}

	rule, err := policy.Authorize(owner, Publish, Team(7))
	require.NoError(t, err)
	require.Equal(t, "team:maintainer may skill.publish", rule)

	_, err = policy.Authorize(owner, Publish, Team(8))
	require.EqualError(t, err, "You may not publish for this team. That takes one of these roles: team owner, team maintainer, admin.")
	require.False(t, policy.Allows(owner, Publish, Org()))
	require.Equal(t, Scope{TeamIDs: []int64{7, 8}}, policy.Scope(owner, ReadBilling))
	require.Equal(t, Scope{All: true}, policy.Scope(Actor{UserID: 2, Role: Finance}, ReadBilling))
}

func TestNobodyMayDoNothing(t *testing.T) {
	policy, err := Load()
	require.NoError(t, err)
	for action := range phrases {
		require.False(t, policy.Allows(Actor{}, action, Org()), action)
	}
}

func TestEveryRuleNamesAKnownAction(t *testing.T) {
	for line := range strings.Lines(policies.Rules) {
		if fields := strings.Split(strings.TrimSpace(line), ", "); fields[0] == "p" && fields[2] != "*" {
			require.Contains(t, phrases, Action(fields[2]))
		}
	}
}
