package e2e_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/servertest"
)

// tracedMarket has the team buyer call the team maker's skill, and records calls with any trace that a test wants.
type tracedMarket struct {
	*servertest.Server
	t       *testing.T
	agent   *servertest.Client
	parties gateway.Parties
}

func newTracedMarket(t *testing.T) *tracedMarket {
	m := &tracedMarket{Server: servertest.Start(t), t: t}
	m.agent = m.Market(servertest.HTTPSpec("echo", servertest.Upstream(t, servertest.Echo), ""), "", "1")
	m.agent.Invoke("echo", nil).Want(http.StatusOK)
	require.NoError(t, m.Running.App.DB.Read(t.Context()).
		Raw(`SELECT team_id, agent_id, skill_id, version_id, provider_team_id FROM calls`).Scan(&m.parties).Error)
	return m
}

// record stores a call that failed twice, as change leaves it, and returns its id.
func (m *tracedMarket) record(change func(*gateway.Settlement)) string {
	const ms = time.Millisecond
	id := gateway.NewCallID(time.Now())
	s := &gateway.Settlement{Parties: m.parties, Result: &gateway.Result{
		CallID: id, TraceID: strings.ReplaceAll(id.String(), "-", ""), StartedAt: time.Now(), Duration: 412 * ms,
		Outcome: gateway.Failed, Err: fault.New(fault.SkillFailed, "the-error").At("/the-path"),
	}, Trace: gateway.Trace{
		Task: "the-task", EndUser: "the-user", Purpose: "the-purpose", Transport: "mcp", Held: 2 * ms, Log: "the-log",
		Input:  gateway.Payload{Hash: "1111aaaa2222bbbb", Bytes: 31, Preview: `{"text":"<b>the-input</b> 你好"}`},
		Output: gateway.Payload{Hash: "3333cccc4444dddd", Bytes: 21, Preview: `{"text":"the-output"}`},
		Attempts: []gateway.AttemptTrace{{
			Start: 21 * ms, Took: 150 * ms, Network: gateway.Network{DNS: 12 * ms, Connect: 18 * ms, TLS: 40500 * time.Microsecond},
			Outcome: gateway.Failed, Code: fault.SkillFailed, Message: "the-attempt", Blocked: []string{"Add the-host to egress."},
		}, {Start: 270 * ms, Took: 90 * ms, Outcome: gateway.Failed, Code: fault.SkillFailed}},
		Decisions: []gateway.Decision{{At: 21 * ms, Stage: "queue", Reason: "It waited for a slot."}, {At: 171 * ms, Stage: "retry", Reason: "It is tried again."}},
	}}
	change(s)
	require.NoError(m.t, m.Running.App.Meter.Settle(m.t.Context(), s))
	return id.String()
}

// fellBackTo makes a call end with the answer of a backup skill's call.
func fellBackTo(backup string) func(*gateway.Settlement) {
	return func(s *gateway.Settlement) {
		s.Result.Outcome, s.Result.Err = gateway.FellBack, nil
		s.Trace.Decisions = append(s.Trace.Decisions, gateway.Decision{At: 360 * time.Millisecond, Stage: "fallback", Reason: "The backup answered.", CallID: backup})
	}
}

// byTheMaker makes a call one that the skill's own team made.
func byTheMaker(s *gateway.Settlement) { s.TeamID, s.AgentID = s.ProviderTeamID, 0 }

// visitAs returns a new member of a team, signed in at a browser.
func (m *tracedMarket) visitAs(team string) *visitor {
	m.Member(team, "member")
	v := newVisitor(m.t, startBrowser(m.t), m.URL)
	v.open(m.Post("/users/member@"+team+".example/password-links", nil).Want(http.StatusCreated).At("url"))
	v.fill("Password", chosenPassword)
	v.follow("Save and sign in")
	return v
}
