package deferring_test

import (
	"encoding/json"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

const (
	patience = time.Minute
	pace     = 20 * time.Millisecond

	answersLater = "runtime_constraints: {max_pending_sec: 3600}\n"
)

// skill is an HTTP skill that does what its input's "do" says, and otherwise echoes it.
type skill struct {
	url string
	// arrivals has each request, once its body is read.
	arrivals chan *http.Request
	// proceed lets the runs that were told to "wait" go on.
	proceed       chan struct{}
	runs, hangUps atomic.Int32
}

func newSkill(t *testing.T) *skill {
	s := &skill{arrivals: make(chan *http.Request, 200), proceed: make(chan struct{})}
	s.url = st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var in struct{ Do string }
		_ = json.Unmarshal(body, &in)
		s.runs.Add(1)
		s.arrivals <- r
		switch in.Do {
		case "wait", "wait, then pend":
			select {
			case <-s.proceed:
			case <-t.Context().Done():
			case <-r.Context().Done():
				s.hangUps.Add(1)
			}
		case "fail":
			w.WriteHeader(http.StatusInternalServerError)
		case "refuse":
			w.WriteHeader(http.StatusBadRequest)
		}
		if in.Do == "pend" || in.Do == "wait, then pend" {
			w.WriteHeader(http.StatusAccepted)
			body = []byte(`{"task_id": 7}`)
		}
		_, _ = w.Write(body)
	})
	return s
}

func next[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		require.FailNow(t, "nothing arrived")
	}
	return value
}

// market has buyer's agent subscribed to the skill "work", with a budget of 1.00.
type market struct {
	*skill
	t            *testing.T
	server       *st.Server
	admin, agent *st.Client
}

func newMarket(t *testing.T, more string, changes ...func(*st.Setup)) *market {
	t.Parallel()
	m := &market{skill: newSkill(t), t: t}
	m.server = st.Start(t, changes...)
	m.admin, m.agent = m.server.Client, m.server.Market(st.HTTPSpec("work", m.url, more), "", "1")
	return m
}

func at(now clock.Clock) func(*st.Setup) { return func(s *st.Setup) { s.Clock = now } }

func do(what string) st.Object { return st.Object{"input": st.Object{"do": what}, "async": true} }

func (m *market) invoke(body st.Object, headers ...string) *st.Reply {
	m.t.Helper()
	return m.agent.Post("/skills/work/invoke", body, headers...)
}

func (m *market) start(body st.Object, headers ...string) (id string) {
	m.t.Helper()
	return m.invoke(body, headers...).Want(http.StatusAccepted).At("metadata.call_id")
}

// until polls a call until it has that value at that path.
func (m *market) until(id, path, value string) *st.Reply {
	m.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(pace) {
		call := m.admin.Get("/calls/" + id).Want(http.StatusOK)
		if call.At(path) == value {
			return m.agent.Get("/calls/" + id)
		}
		require.True(m.t, time.Now().Before(deadline), "%s never became %q: %s", path, value, call.Body)
	}
}

func (m *market) ended(id string) *st.Reply {
	m.t.Helper()
	return m.until(id, "pending", "")
}

// waiting makes a call that the skill puts off, and gives it with the client of its callback.
func (m *market) waiting(headers ...string) (id string, worker *st.Client) {
	m.t.Helper()
	id = m.start(do("pend"), headers...)
	m.until(id, "pending.state", "waiting")
	return id, m.worker()
}

func (m *market) worker() *st.Client {
	m.t.Helper()
	return m.admin.As(next(m.t, m.arrivals).Header.Get("Skill-Callback-Token"))
}

func success(data st.Object) st.Object { return st.Object{"status": "success", "data": data} }

func (m *market) wantMoney(spent, held string) {
	m.t.Helper()
	got := []string{m.admin.Balance("buyer", "spent"), m.admin.Balance("maker", "earned"), m.admin.Balance("buyer", "held")}
	require.Equal(m.t, []string{spent, spent, held}, got, "spent, earned, held")
	verdict := m.admin.Get("/ledger/verify")
	require.Equal(m.t, "true", verdict.At("ok"), verdict.Body)
}

func fields(r *st.Reply, paths ...string) (values []string) {
	for _, path := range paths {
		values = append(values, r.At(path))
	}
	return values
}
