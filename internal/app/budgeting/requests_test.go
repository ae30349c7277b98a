package budgeting_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/money"
)

func TestFinanceDecidesARequestOnce(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	ask := func() int64 {
		r, err := f.Request(ctx, owner, "buyer", "40", "A launch")
		require.NoError(t, err)
		return r.ID
	}
	first := ask()
	require.Equal(t, []string{"客服 asks for 40.00 USD more"}, f.news(finance))
	_, err := f.Request(ctx, owner, "buyer", "1", "More")
	requireFault(t, err, fault.Conflict, "already has a request waiting")
	_, err = f.Approve(ctx, finance, "seller", first, "", "")
	requireFault(t, err, fault.NotFound, "no budget request")
	_, err = f.Approve(ctx, finance, "buyer", first, "0", "")
	requireFault(t, err, fault.InvalidRequest, "more than zero")

	answers := make([]error, 4)
	var clicks sync.WaitGroup
	for i := range answers {
		clicks.Go(func() { _, answers[i] = f.Approve(ctx, finance, "buyer", first, "25", "For now") })
	}
	clicks.Wait()
	for _, err := range answers {
		if err != nil {
			requireFault(t, err, fault.Conflict, "already approved")
		}
	}
	require.Equal(t, []string{"Finance approved the request of 客服 for 40.00 USD, with 25.00 USD"}, f.news(owner))

	_, err = f.Decline(ctx, finance, "buyer", ask(), "Not now")
	require.NoError(t, err)
	require.Equal(t, []string{"Finance declined the request of 客服 for 40.00 USD"}, f.news(owner))

	last := ask()
	require.NoError(t, f.Withdraw(ctx, owner, "buyer", last))
	_, err = f.Approve(ctx, finance, "buyer", last, "", "")
	requireFault(t, err, fault.Conflict, "already withdrawn")

	require.Equal(t, 25*money.Unit, f.budget("buyer", "").Amount)
	require.Equal(t, []string{"budget.request", "budget.approve", "budget.request", "budget.decline", "budget.request", "budget.withdraw"}, f.audited())
}
