// Package agent runs a model's tool loop over a server's skills. It is a client of the API like any other.
package agent

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"skillyard/internal/agent/chat"
	"skillyard/internal/client"
	"skillyard/internal/fault"
	"skillyard/internal/money"
)

// Why a run may end with no answer, besides the server's own errors and chat.Failed.
const (
	RoundLimit fault.Code = "ROUND_LIMIT"
	SpendLimit fault.Code = "SPEND_LIMIT"
)

// Limits bound one run.
type Limits struct {
	Rounds int
	// Spend is for skills. What the model costs is between the user and its provider.
	Spend money.Amount
	// Skills is how many are offered in a round.
	Skills                    int
	ResultChars, HistoryChars int
	// Wait is how long a pending call is polled.
	Wait time.Duration
}

// Observer hears what a run does, from the goroutine that called Run.
type Observer interface {
	// Began is called once a round's skills are chosen.
	Began(round int, skills []string)
	// Said gives the words with which the model asked for calls.
	Said(words string)
	Called(Step)
	Summarised(rounds int)
}

// Agent is a model and the server whose skills it may call.
type Agent struct {
	Server *client.Client
	Model  *chat.Client
	Limits Limits
	// Pack, if given, is the only pack from which skills are offered.
	Pack string
	// UserID, Purpose and ConsentID go with every call.
	UserID, Purpose, ConsentID string
	Observer                   Observer
}

// Report is what a run did, however it ended.
type Report struct {
	Answer  string       `json:"answer,omitempty"`
	TraceID string       `json:"trace_id"`
	Rounds  int          `json:"rounds"`
	Cost    money.Amount `json:"cost"`
	// Unsettled is the most that may yet be charged for calls whose end was not seen.
	Unsettled money.Amount `json:"unsettled"`
	Usage     chat.Usage   `json:"usage"`
	Steps     []Step       `json:"steps"`
}

type run struct {
	*Agent
	Report
	task        string
	traceparent string
	history     history
	// offered is every tool that the model has seen, with its latest quote.
	offered map[string]tool
	// open is the calls whose end was not seen, by skill and input.
	open map[string][]*call
}

// Run works on a task until the model answers or a limit is reached. The report is good even with an error.
func (a *Agent) Run(ctx context.Context, task string) (Report, error) {
	r := &run{Agent: a, task: task, history: history{task: task}, offered: map[string]tool{}, open: map[string][]*call{}}
	r.TraceID, r.Steps = randomHex(16), []Step{}
	r.traceparent = "00-" + r.TraceID + "-" + randomHex(8) + "-01"
	err := r.loop(ctx)
	return r.Report, err
}

func (r *run) loop(ctx context.Context) error {
	var wish wish
	for r.Rounds < r.Limits.Rounds {
		r.Rounds++
		tools, err := r.choose(ctx, wish)
		if err != nil {
			return err
		}
		reply, err := r.ask(ctx, tools)
		if err != nil {
			return err
		}
		if len(reply.Message.ToolCalls) == 0 {
			r.Answer = strings.TrimSpace(string(reply.Message.Content))
			return reply.Unfinished()
		}
		if words := strings.TrimSpace(string(reply.Message.Content)); words != "" {
			r.Observer.Said(words)
		}
		calls := r.plan(reply.Message.ToolCalls)
		if err := r.callAll(ctx, calls); err != nil {
			return err
		}
		r.history.add(reply.Message, calls, min(r.Limits.ResultChars, r.Limits.HistoryChars/len(calls)))
		wish = wishAfter(reply.Message, calls)
	}
	return fault.New(RoundLimit, "The model had no answer after round %d. Raise --max-rounds, or give it a smaller task.", r.Rounds)
}

// ask shortens the history first if it is over its limit, or afterwards if the model says that it is.
func (r *run) ask(ctx context.Context, tools []tool) (chat.Reply, error) {
	if r.history.size() > r.Limits.HistoryChars {
		if err := r.summarise(ctx, r.history.oldRounds(r.Limits.HistoryChars/2)); err != nil {
			return chat.Reply{}, err
		}
	}
	reply, err := r.complete(ctx, r.history.messages(), tools)
	if old := r.history.oldRounds(0); errors.Is(err, chat.ErrTooLong) && old > 0 {
		if err := r.summarise(ctx, old); err != nil {
			return chat.Reply{}, err
		}
		return r.complete(ctx, r.history.messages(), tools)
	}
	return reply, err
}

func (r *run) complete(ctx context.Context, messages []chat.Message, tools []tool) (chat.Reply, error) {
	reply, err := r.Model.Complete(ctx, messages, definitions(tools))
	r.Usage.Add(reply.Usage)
	return reply, err
}

func randomHex(size int) string {
	bytes := make([]byte, size)
	_, _ = rand.Read(bytes)
	return hex.EncodeToString(bytes)
}
