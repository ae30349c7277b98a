//go:build chaos

package replicas

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"skillyard/internal/money"
	st "skillyard/internal/servertest"
)

const (
	price    = 2 * money.Cent
	callers  = 24
	richTeam = "rich"
)

var teams = []string{richTeam, "poor", "poorer"}

// order is one piece of work that a caller wants done once, with what the caller and the skill saw of it.
type order struct {
	number            int
	team              string
	keyed, mcp, async bool
	runs              atomic.Int64

	// callIDs has the id in each acknowledgement, and cost the last cost that one stated.
	callIDs []string
	cost    string
	// unsure is true once an answer has left open whether the call was made.
	unsure bool
	// last is the latest answer's error code, or its status.
	last string
}

// traceID ties the calls on record to their order.
func (o *order) traceID() string { return fmt.Sprintf("%032x", o.number) }

type load struct {
	agents  map[string]*st.Client
	granted map[string]money.Amount
	// unavailable counts the answers with that code.
	unavailable atomic.Int64

	mu     sync.Mutex
	orders []*order
	// refusals is how long each UNAVAILABLE took that came before the skill ran.
	refusals []time.Duration
	// surprises are answers that no fault excuses.
	surprises []string
}

func (l *load) add(o *order) *order {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.orders = append(l.orders, o)
	o.number = len(l.orders)
	return o
}

func (l *load) skill(w http.ResponseWriter, r *http.Request) {
	var in struct{ Order int }
	if json.NewDecoder(r.Body).Decode(&in) != nil {
		return
	}
	l.mu.Lock()
	l.orders[in.Order-1].runs.Add(1)
	l.mu.Unlock()
	time.Sleep(time.Duration(in.Order%40) * time.Millisecond)
	_, _ = w.Write([]byte("{}"))
}

// start keeps the callers busy, and someone on the portal. Keyed orders that fail are sent again meanwhile.
func (l *load) start(t *testing.T, seed uint64) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	failed := make(chan *order, callers)
	for caller := range uint64(callers) {
		random := rand.New(rand.NewPCG(seed, caller+1))
		running.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond) {
				o := &order{team: teams[max(0, random.IntN(8)-5)], keyed: random.IntN(2) == 0, mcp: random.IntN(3) == 0}
				o.async = !o.mcp && random.IntN(20) == 0
				if !l.send(l.agents[o.team], l.add(o)) && o.keyed && o.last != "BUDGET_EXCEEDED" {
					select {
					case failed <- o:
					default:
					}
				}
			}
		})
		running.Go(func() {
			for {
				select {
				case o := <-failed:
					for try := 0; try < 3 && !l.send(l.agents[o.team], o); try++ {
						time.Sleep(300 * time.Millisecond)
					}
				case <-ctx.Done():
					return
				}
			}
		})
	}
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			for _, path := range []string{"/sign-in", "/api/v1/calls", "/api/v1/skills?q=work"} {
				if page := openPage(l.agents[richTeam], path); page.Status != http.StatusOK && page.Status != http.StatusServiceUnavailable && !fromBalancer(page) {
					l.surprise(path, page)
				}
			}
		}
	})
	return func() { cancel(); running.Wait() }
}

// fromBalancer is true if the replica died with the request, or none was there.
func fromBalancer(reply *st.Reply) bool {
	return reply.Status == 0 || reply.Status > http.StatusInternalServerError && strings.HasPrefix(reply.Body, "<html><body><h1>")
}

func (l *load) surprise(what string, reply *st.Reply) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.surprises = append(l.surprises, fmt.Sprintf("%s: %d %.400s", what, reply.Status, reply.Body))
}

// send reports whether the order was acknowledged.
func (l *load) send(agent *st.Client, o *order) bool {
	began := time.Now()
	reply := o.post(agent)
	field := func(rest, mcp string) string { return cmp.Or(reply.At(rest), reply.At("result._meta.skillyard/"+mcp)) }
	o.last = cmp.Or(field("error_code", "error_code"), reply.At("error.data.error_code"), field("status", "status"))
	switch {
	case o.last == "success" || o.last == "pending":
		o.callIDs = append(o.callIDs, field("metadata.call_id", "call_id"))
		if o.last == "success" {
			o.cost = field("metadata.cost", "cost")
		}
		return true
	case o.last == "UNAVAILABLE":
		l.unavailable.Add(1)
		// An async call is queued in the commit whose reply was lost.
		if strings.Contains(reply.Body, "ran, but") || o.async {
			o.unsure = true
			break
		}
		l.mu.Lock()
		l.refusals = append(l.refusals, time.Since(began))
		l.mu.Unlock()
	case fromBalancer(reply):
		o.unsure = true
	case o.last != "BUDGET_EXCEEDED" && o.last != "TIMEOUT" && o.last != "CIRCUIT_OPEN":
		l.surprise(fmt.Sprint("order ", o.number), reply)
	}
	return false
}

func (o *order) post(agent *st.Client) *st.Reply {
	input, key := fmt.Sprintf(`{"order": %d}`, o.number), ""
	if o.keyed {
		key = fmt.Sprint("order-", o.number)
	}
	traceparent := "00-" + o.traceID() + "-0000000000000001-00"
	if o.mcp {
		return callTool(agent, "work", input, "", "Skillyard-Idempotency-Key", key, "Traceparent", traceparent)
	}
	body := fmt.Sprintf(`{"input": %s, "async": %t}`, input, o.async)
	return send(agent, http.MethodPost, "/api/v1/skills/work/invoke", body, "Idempotency-Key", key, "Traceparent", traceparent)
}

// repeatKeyed sends every keyed order once more, whether or not it was acknowledged. An async one
// that never was is left out, since it would still be running as the books are read.
func (l *load) repeatKeyed() {
	orders := make(chan *order)
	var running sync.WaitGroup
	for range callers {
		running.Go(func() {
			for o := range orders {
				if acknowledged := len(o.callIDs) > 0; !l.send(l.agents[o.team], o) && acknowledged && !o.async {
					l.surprise(fmt.Sprint("the replay of order ", o.number), &st.Reply{Body: o.last})
				}
			}
		})
	}
	for _, o := range l.orders {
		if o.keyed && (!o.async || len(o.callIDs) > 0) {
			orders <- o
		}
	}
	close(orders)
	running.Wait()
}
