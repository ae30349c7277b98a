package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

// workshop is the upstream of the skills that steps call. It answers {"text": "TEXT>PATH", "n": N+1}.
type workshop struct {
	url string
	mu  sync.Mutex
	// got counts the requests by the text that they would be answered with.
	got map[string]int
	// before, if it has the answer's text, runs before that answer is sent, once. It may end the request by returning false.
	before map[string]func(http.ResponseWriter, *http.Request) bool
}

func newWorkshop(t *testing.T) *workshop {
	w := &workshop{got: map[string]int{}, before: map[string]func(http.ResponseWriter, *http.Request) bool{}}
	w.url = st.Upstream(t, func(out http.ResponseWriter, r *http.Request) {
		var in struct {
			Text string
			N    int
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&in))
		text := in.Text + ">" + strings.TrimPrefix(r.URL.Path, "/")
		w.mu.Lock()
		w.got[text]++
		before := w.before[text]
		delete(w.before, text)
		w.mu.Unlock()
		if before == nil || before(out, r) {
			_ = json.NewEncoder(out).Encode(st.Object{"text": text, "n": in.N + 1})
		}
	})
	return w
}

func (w *workshop) on(text string, before func(http.ResponseWriter, *http.Request) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.before[text] = before
}

func (w *workshop) count(text string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.got[text]
}

func hangUntilCutOff(_ http.ResponseWriter, r *http.Request) bool {
	<-r.Context().Done()
	return false
}

func answerWithStatus(status int) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(status)
		return false
	}
}

// open makes three teams. "parts" sells each named skill at two cents, "maker" subscribes to them, and
// "buyer", whose agent is returned, is left to subscribe to what maker composes. A name may be followed by more of its manifest.
func (w *workshop) open(admin *st.Client, skills ...string) *st.Client {
	for _, team := range []string{"parts", "maker", "buyer"} {
		admin.Team(team)
		admin.Grant(team, "10")
	}
	for _, skill := range skills {
		name, more, _ := strings.Cut(skill, " ")
		admin.Publish("parts", st.HTTPSpec(name, w.url+"/"+name, more), "").Want(http.StatusCreated)
		admin.Subscribe("maker", name)
	}
	return admin.Agent("buyer")
}

// sellSteps has maker sell buyer a skill at two cents.
func sellSteps(admin *st.Client, name, steps string) {
	admin.Publish("maker", st.Spec(name, "1.0.0", steps), "").Want(http.StatusCreated)
	admin.Subscribe("buyer", name)
}

// stepsAround is a workflow that calls one skill, asks for a role, and calls another.
func stepsAround(first, role, last string) string {
	return fmt.Sprintf(`steps:
  - {id: first, skill: %s, input: {text: "${input.text}"}}
  - {id: check, approval: {role: %s, message: "Send ${steps.first.text}?"}}
  - {id: last, skill: %s, input: {text: "${steps.first.text}"}}
output: {text: "${steps.last.text}", by: "${steps.check.by}"}`, first, role, last)
}

// beginRun returns the run's path.
func beginRun(caller *st.Client, skill, text string) string {
	return "/runs/" + caller.Invoke(skill, st.Object{"text": text}).Want(http.StatusAccepted).At("metadata.call_id")
}

func callOfRun(run string) string { return strings.Replace(run, "/runs/", "/calls/", 1) }

// awaitRun waits for a state and, if the run is waiting or paused, for its turn to be over.
func awaitRun(t *testing.T, reader *st.Client, run, state string) (reply *st.Reply) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		reply = reader.Get(run)
		assert.Equal(c, state, reply.At("state"), reply.Body)
		assert.NotEmpty(c, reply.At("expires_at")+reply.At("ended_at"))
	}, 45*time.Second, 20*time.Millisecond)
	return reply
}

func atStep(id string) st.Object { return st.Object{"step": id} }
