package metering

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

// lossyConn breaks just as the database says that it has committed, while any losses are left.
type lossyConn struct {
	net.Conn
	losses *atomic.Int64
}

func (c lossyConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if bytes.Contains(p[:n], []byte("COMMIT\x00")) && c.losses.Add(-1) >= 0 {
		_ = c.Close()
		return 0, io.ErrUnexpectedEOF
	}
	return n, err
}

func (f *fixture) loseReplies() *atomic.Int64 {
	losses, dial := &atomic.Int64{}, f.writer.config.DialFunc
	f.writer.config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		return lossyConn{conn, losses}, err
	}
	return losses
}

func TestACommitWhoseReplyIsLostIsSentAgainAndCountsOnce(t *testing.T) {
	f := newFixture(t)
	losses := f.loseReplies()
	losses.Store(2)
	h := f.held(price, "order-1")
	require.Negative(t, losses.Load())
	require.Equal(t, price, f.balance(f.buyer).Held)

	losses.Store(2)
	require.Equal(t, price, f.settle(h, gateway.Succeeded, price))
	require.Equal(t, price, f.replay(h).Cost)
	f.requireSpent(price)
}

func TestResendingStopsAndLeavesTheHoldToTheSweep(t *testing.T) {
	f := newFixture(t)
	losses := f.loseReplies()
	losses.Store(100)
	h := f.call(price, "order-1")
	require.True(t, fault.Is(f.Hold(t.Context(), h), fault.Unavailable))
	require.EqualValues(t, 100-1-len(resendAfter), losses.Swap(0))

	require.Equal(t, price, f.balance(f.buyer).Held)
	f.clock.Advance(pastExpiry)
	require.NoError(t, f.Sweep(t.Context()))
	f.requireSpent(0)
}

func TestOneBadStepDoesNotFailItsGroup(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.tx().Exec(`ALTER TABLE holds ADD CHECK (agent_id <> 13)`).Error)
	running := f.held(price, "")
	refused, homeless := f.call(price, ""), f.call(price, "")
	refused.AgentID, homeless.TeamID = 13, 999

	answers := f.together(newHolding(f.call(price, "")), newHolding(refused), newHolding(homeless),
		newHolding(f.call(100*price, "")), newSettling(ending(running, gateway.Succeeded, price), f.keys))
	require.NoError(t, answers[0])
	require.ErrorContains(t, answers[1], "check constraint")
	require.ErrorContains(t, answers[2], "team 999")
	require.True(t, fault.Is(answers[3], fault.BudgetExceeded))
	require.NoError(t, answers[4])
	require.Equal(t, 8*price, f.balance(f.buyer).Available)
	f.requireSound()
}

func TestCloseCommitsWhatIsWaiting(t *testing.T) {
	f := newFixture(t)
	var waiting []*request
	for range 10 {
		waiting = append(waiting, f.writer.submit(newHolding(f.call(price, ""))))
	}
	f.Close()
	require.Equal(t, 10*price, f.balance(f.buyer).Held)
	for _, r := range waiting {
		require.NoError(t, r.wait())
	}
	require.True(t, fault.Is(f.Hold(t.Context(), f.call(price, "")), fault.Unavailable))
}
