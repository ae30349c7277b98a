package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"skillyard/internal/clock"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

func TestARateBreakerNeedsEnoughCallsAndForgetsOldOnes(t *testing.T) {
	b, now := newCircuit(manifest.Breaker{FailureRate: 0.5, WindowMS: 10_000, ResetSec: 5, HalfOpen: 2}), time.Now()
	feed := func(verdicts string) Stage {
		for _, v := range verdicts {
			pass, wait, _ := b.enter(now)
			require.Zero(t, wait)
			b.leave(pass, map[rune]verdict{'+': well, '-': unwell}[v], now)
		}
		return b.stage
	}
	require.Equal(t, Degraded, feed("---------"))
	now = now.Add(11 * time.Second)
	require.Equal(t, Closed, feed("+++++"))
	slow, _, _ := b.enter(now)
	require.Equal(t, Open, feed("-??----"))

	now = now.Add(5 * time.Second)
	first, _, _ := b.enter(now)
	second, _, _ := b.enter(now)
	_, wait, _ := b.enter(now)
	require.Positive(t, wait, "only two trials run at once")
	require.Equal(t, HalfOpen, b.leave(slow, unwell, now).to, "a call from before it opened does not count")
	require.Equal(t, HalfOpen, b.leave(first, well, now).to)
	require.Equal(t, Closed, b.leave(second, well, now).to)
}

func TestAGreedyTeamFillsOnlyItsOwnQueue(t *testing.T) {
	const greedy, modest = 1, 2
	var s slots
	_, admitted := s.take(greedy, 1)
	require.True(t, admitted)
	var queue []*waiter
	for w, _ := s.take(greedy, 1); w != nil; w, _ = s.take(greedy, 1) {
		queue = append(queue, w)
	}
	require.Len(t, queue, queuedPerSlot)

	late, _ := s.take(modest, 1)
	s.release(greedy, 0)
	require.True(t, s.await(t.Context(), late, 0), "the modest team goes first")
	require.False(t, s.await(t.Context(), queue[0], 0))
	s.release(modest, 0)
	require.True(t, s.await(t.Context(), queue[1], 0))
}

func TestABudgetSaysWhatItCut(t *testing.T) {
	data := json.RawMessage(`{"id": "order-1042", "rows": [1, 2, 3, 4], "text": "` + strings.Repeat("长", 500) + `"}`)
	cut, said := Budget{Items: 2}.fit(data)
	require.Contains(t, string(cut), `"rows":[1,2]`)
	require.Equal(t, "/rows has 2 of its 4 items", said)

	cut, said = Budget{Chars: 200}.fit(data)
	require.Equal(t, 200, utf8.RuneCount(cut))
	require.Contains(t, string(cut), `"id":"order-1042","rows":[1,2,3,4]`)
	require.Equal(t, "/text has 153 of its 500 characters", said)

	_, said = Budget{Chars: 600, Items: 4}.fit(data)
	require.Empty(t, said)
}

func TestAnyResultFitsAnyBudgetAsValidJSON(t *testing.T) {
	var value func(depth int) *rapid.Generator[any]
	value = func(depth int) *rapid.Generator[any] {
		kinds := []*rapid.Generator[any]{rapid.StringN(0, 300, -1).AsAny(), rapid.Int().AsAny()}
		if depth > 0 {
			kinds = append(kinds, rapid.SliceOfN(value(depth-1), 0, 12).AsAny(), rapid.MapOfN(rapid.StringN(0, 30, -1), value(depth-1), 0, 12).AsAny())
		}
		return rapid.OneOf(kinds...)
	}
	for seed := range 100 {
		data, budget := encode(map[string]any{"v": value(3).Example(seed)}), Budget{Chars: 2 + seed*3}
		cut, said := budget.fit(data)
		require.True(t, json.Valid(cut))
		require.LessOrEqual(t, utf8.RuneCount(cut), budget.Chars)
		require.Equal(t, said == "", string(cut) == string(data))
	}
}

func TestSecretsAreScrubbedHoweverTheyAreSpelt(t *testing.T) {
	env := &Environment{Secret: []string{"KEY", "DSN"}, Variables: map[string]string{"KEY": `s3"cr/et`, "DSN": "db://app:hunter22@host/x", "REGION": "europe"}}
	reply := env.scrubReply(Reply{Log: `s3"cr/et s3\"cr/et s3%22cr%2Fet czMiY3IvZXQ= europe`, Err: fault.New(fault.SkillFailed, "bad password hunter22")})
	require.Equal(t, "[KEY] [KEY] [KEY] [KEY]= europe", reply.Log)
	require.Equal(t, "bad password [DSN]", reply.Err.Message)
}

func TestOnlyAValidTraceparentIsJoined(t *testing.T) {
	const trace, span = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	for header, joined := range map[string]bool{
		"00-" + trace + "-" + span + "-00": true, "01-" + trace + "-" + span + "-00-more": true,
		"00-" + trace + "-" + span + "-00-more": false, "ff-" + trace + "-" + span + "-00": false,
		"00-" + strings.Repeat("0", 32) + "-" + span + "-00": false, "nonsense": false,
	} {
		c := &call{Request: Request{Traceparent: header}, result: &Result{CallID: NewCallID(time.Now())}}
		c.beginTrace()
		require.Equal(t, joined, c.traceparent(1) == fmt.Sprintf("00-%s-%x-00", trace, SpanID(c.result.CallID, 1)), header)
	}
}

func TestACallQueuesOnlyWhileItCouldStillRun(t *testing.T) {
	c := &call{target: Target{Runnable: &Runnable{Program: Program{Manifest: &manifest.Manifest{Limits: manifest.Limits{TimeoutMS: 3_600_000}}}}}}
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	require.Equal(t, maxQueueWait, c.patience(ctx, &waiter{}))
	require.Equal(t, 30*time.Minute, c.patience(ctx, &waiter{teamIdle: true}))
	require.Negative(t, c.patience(ctx, &waiter{teamIdle: true, usualRun: 50 * time.Minute}))
}

func TestAnMCPToolsOwnContentCountsAgainstTheBudget(t *testing.T) {
	g := New(nil, nil, clock.System{}, nil)
	c := &call{access: &Access{Budget: Budget{Chars: 100}}, result: &Result{}}
	require.NoError(t, g.advise(t.Context(), c, func(_ context.Context, c *call) error {
		c.answer(Succeeded, []byte(`{"n":1}`), encode(map[string]any{"content": strings.Repeat("x", 200)}))
		return nil
	}))
	require.Nil(t, c.result.Native)
	require.JSONEq(t, `{"n":1}`, string(c.result.Data))
	require.Len(t, c.result.Hints, 1)
}
