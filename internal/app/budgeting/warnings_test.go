package budgeting_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
)

// warned runs the job as racing replicas would, and returns what is new to the team's owner.
func (f *fixture) warned() []string {
	var replicas errgroup.Group
	for range 3 {
		replicas.Go(func() error { return f.Warn(f.t.Context()) })
	}
	require.NoError(f.t, replicas.Wait())
	return f.news(owner)
}

func TestEachWarningGoesOutOnceAMonth(t *testing.T) {
	f := newFixture(t)
	f.terms(budgeting.TermsForm{Allowance: new("100"), Expires: new(true)})
	f.spend(49)
	require.Empty(t, f.warned())
	f.spend(1)
	require.Equal(t, []string{"The budget of 客服 has reached 50%: 50.00 USD of 100.00 USD"}, f.warned())
	f.spend(29)
	require.Empty(t, f.warned())
	f.spend(1)
	require.Equal(t, []string{"The budget of 客服 has reached 80%: 80.00 USD of 100.00 USD"}, f.warned())
	// Ninety in seven and a half days is eighteen in the day and a half that is left.
	f.spend(10)
	require.Equal(t, []string{"The budget of 客服 is forecast to run out this month: 108.00 USD against 100.00 USD"}, f.warned())
	f.spend(10)
	require.Equal(t, []string{"The budget of 客服 is 100% used, so paid calls are refused"}, f.warned())
	require.Empty(t, f.warned())
	require.Len(t, f.news(finance), 2)
	require.Empty(t, f.news(member))

	f.clock.Set(time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC))
	require.Empty(t, f.warned(), "the month has not been turned")
	f.spend(50)
	require.Equal(t, []string{"The budget of 客服 has reached 50%: 50.00 USD of 100.00 USD"}, f.warned())
	f.clock.Advance(3 * 24 * time.Hour)
	require.Contains(t, f.warned()[0], "is forecast to run out")
}

func TestATopUpRearmsOnlyTheWarningsThatItMakesUntrue(t *testing.T) {
	f := newFixture(t)
	f.grant("10")
	f.spend(10)
	require.Len(t, f.warned(), 3)
	f.grant("5")
	require.Empty(t, f.warned())
	f.spend(5)
	require.Equal(t, []string{"The budget of 客服 has reached 80%: 15.00 USD of 15.00 USD", "The budget of 客服 is 100% used, so paid calls are refused"}, f.warned())
}

func TestACapStopsItsAgentWarnsAndCanBeRaised(t *testing.T) {
	f, agent := newFixture(t), ledger.Spender{AgentID: bot}
	setCap := func(spender ledger.Spender, amount string) error {
		_, err := f.SetCap(t.Context(), owner, "buyer", spender, amount)
		return err
	}
	f.grant("1000")
	f.spend(5)
	require.NoError(t, setCap(agent, "10"))
	require.Equal(t, []string{"The cap on bot in 客服 has reached 50%: 5.00 USD of 10.00 USD"}, f.warned())
	requireFault(t, f.call(6), fault.BudgetExceeded, "this agent's monthly cap of 10.00 USD has 5.00 USD available. The team's owners and maintainers can raise it")
	f.spend(5)
	require.Len(t, f.warned(), 2)
	require.Empty(t, f.news(finance))

	require.NoError(t, setCap(agent, "11"))
	require.NoError(t, setCap(agent, "11.00"))
	f.spend(1)
	require.NoError(t, f.RemoveCap(t.Context(), owner, "buyer", agent))
	f.spend(100)
	require.Equal(t, []string{"billing.grant", "cap.set", "cap.set", "cap.remove"}, f.audited())

	requireFault(t, setCap(ledger.Spender{AgentID: 2}, "1"), fault.NotFound, "no such agent")
	requireFault(t, setCap(agent, "-1"), fault.InvalidRequest, "from zero")
}
