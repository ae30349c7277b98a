package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/money"
	st "skillyard/internal/servertest"
)

var misbehaviours = []string{"hang", "reset", "flap", "drip", "garbage", "not http", "cut short", "wrong shape", "flood", "refuse"}

// misbehave does what the input names. It never ends a hang or a drip by itself, so a call that
// comes back at all was ended by its deadline.
func misbehave(flaps *atomic.Int64) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var input struct{ Act string }
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &input)
		control := http.NewResponseController(w)
		switch input.Act {
		case "hang":
			<-r.Context().Done()
		case "reset":
			panic(http.ErrAbortHandler)
		case "drip":
			for r.Context().Err() == nil {
				_, _ = io.WriteString(w, " ")
				_ = control.Flush()
				time.Sleep(20 * time.Millisecond)
			}
		case "garbage":
			_, _ = w.Write([]byte("\x00\xff<html>{"))
		case "not http":
			conn, _, _ := control.Hijack()
			_, _ = io.WriteString(conn, "220 hello\r\n\x00\r\n")
			_ = conn.Close()
		case "cut short":
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, `{"act": `)
		case "wrong shape":
			_, _ = io.WriteString(w, `{"act": 1}`)
		case "flood":
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 32<<10))
			}
		case "refuse":
			http.Error(w, `{"error_code": "NO"}`, http.StatusBadRequest)
		default:
			if input.Act == "flap" && flaps.Add(1)%2 == 0 {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			_, _ = w.Write(body)
		}
	}
}

func TestTenThousandCallsAtHostileUpstreamsEndWellAndAddUp(t *testing.T) {
	const (
		calls, callers = 10_000, 48
		timeout        = 250 * time.Millisecond
	)
	admin := st.Start(t, func(s *st.Setup) { s.MaxCallSize = 64 << 10 })
	url := st.Upstream(t, misbehave(new(atomic.Int64)))
	limits := func(more string) string {
		return fmt.Sprintf("output_schema: {properties: {act: {type: string}}}\nruntime_constraints: {timeout_ms: %d, retry_backoff_ms: 1, %s", timeout.Milliseconds(), more)
	}
	const neverOpens = "}\ncircuit_breaker: {failure_threshold: 1000}"
	agent := admin.Market(st.HTTPSpec("plain", url, limits("max_retries: 0"+neverOpens)), "", "1000")
	skills := []string{"plain"}
	for name, more := range map[string]string{
		"retrying": "max_retries: 2, idempotent: true" + neverOpens,
		"narrow":   "max_concurrency: 2, max_retries: 1" + neverOpens,
		"brittle":  "max_retries: 1}\ncircuit_breaker: {failure_threshold: 3, reset_timeout_sec: 1}",
		"guarded":  "cache_ttl_sec: 1}\ncircuit_breaker: {failure_threshold: 0.3, reset_timeout_sec: 1, fallback_strategy: return_empty}",
	} {
		admin.Publish("maker", st.HTTPSpec(name, url, limits(more)), "").Want(http.StatusCreated)
		admin.Subscribe("buyer", name)
	}
	skills = append(skills, "retrying", "narrow", "brittle", "guarded")

	allowed := map[string]int{
		"success": 200, "fallback": 200, "NO": 422, "RATE_LIMITED": 429, "SKILL_FAILED": 502, "SCHEMA_MISMATCH": 502, "CIRCUIT_OPEN": 503, "TIMEOUT": 504,
	}
	replies := make([]*st.Reply, calls)
	random := rand.New(rand.NewPCG(4, 4))
	var group errgroup.Group
	group.SetLimit(callers)
	for i := range replies {
		skill, act := skills[random.IntN(len(skills))], "behave"
		if random.IntN(2) == 0 {
			act = misbehaviours[random.IntN(len(misbehaviours))]
		}
		group.Go(func() (err error) {
			replies[i], err = agent.Try(http.MethodPost, "/skills/"+skill+"/invoke", st.Object{"input": st.Object{"act": act, "n": i % 50}})
			return err
		})
	}
	require.NoError(t, group.Wait())

	seen, paid := map[string]int{}, 0
	for _, reply := range replies {
		var result struct {
			Status    string
			ErrorCode string `json:"error_code"`
			Metadata  struct {
				Cost       money.Amount
				Cached     bool
				DurationMS float64 `json:"duration_ms"`
			}
		}
		require.NoError(t, json.Unmarshal([]byte(reply.Body), &result))
		ending := result.Status
		if ending == "error" {
			ending = result.ErrorCode
		}
		require.Equal(t, allowed[ending], reply.Status, reply.Body)
		// The allowance is for a busy machine's scheduler and the hold's commit, not for the upstream.
		require.Less(t, result.Metadata.DurationMS, float64((timeout + 3*time.Second).Milliseconds()), reply.Body)
		charged := ending == "success" && !result.Metadata.Cached
		require.Equal(t, charged, result.Metadata.Cost > 0, reply.Body)
		if seen[ending]++; charged {
			paid++
		}
	}
	require.Len(t, seen, len(allowed), "%v", seen)
	require.Equal(t, (money.Amount(paid) * 2 * money.Cent).String(), admin.Balance("buyer", "spent"))
	require.Equal(t, "0.00", admin.Balance("buyer", "held"))
	require.Equal(t, "true", admin.Get("/ledger/verify").At("ok"))
}
