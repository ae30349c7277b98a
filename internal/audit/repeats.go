package audit

import (
	"maps"
	"sync"
	"time"
)

// The bounds on a round, between one Drain and the next.
const (
	perSource = 30
	// perCrowd holds for those who are known and for strangers apart, so that strangers hide nobody.
	perCrowd = 300
)

// Repeats keeps refusals from flooding the log. The first of a kind is written at once, and the rest
// are counted. The zero value is ready.
type Repeats struct {
	mu       sync.Mutex
	seen     map[sameness]*repeat
	bySource map[source]int
	byCrowd  map[bool]int
}

type source struct{ actor, address string }

type sameness struct {
	source
	action, target, detail string
}

type repeat struct {
	entry Entry
	times int
	since time.Time
}

// Admit reports whether an entry is to be written now. If not, it is counted. detail is what tells it from
// others of its actor, action and target.
func (r *Repeats) Admit(entry Entry, detail string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.seen == nil {
		r.seen, r.bySource, r.byCrowd = map[sameness]*repeat{}, map[source]int{}, map[bool]int{}
	}
	from, stranger := source{entry.Actor, entry.Address}, entry.Actor == Anonymous
	key := sameness{from, entry.Action, entry.Target, detail}
	if r.seen[key] == nil {
		if r.bySource[from] < perSource && r.byCrowd[stranger] < perCrowd {
			r.bySource[from]++
			r.byCrowd[stranger]++
			r.seen[key] = &repeat{entry: entry}
			return true
		}
		entry.Target, entry.After = "various", nil
		if r.bySource[from] == 0 {
			// Addresses are without number. Those who are known are not, and keep their names.
			entry.Address = ""
		}
		key = sameness{source: source{entry.Actor, entry.Address}, action: entry.Action}
	}
	r.count(key, entry)
	return false
}

func (r *Repeats) count(key sameness, entry Entry) {
	if r.seen[key] == nil {
		r.seen[key] = &repeat{entry: entry}
	}
	counted := r.seen[key]
	if counted.times++; counted.times == 1 {
		counted.since = entry.At
	}
	counted.entry.At = entry.At
}

// Drain returns an entry for each count, dated as its last, and starts a new round.
func (r *Repeats) Drain() (entries []Entry) {
	r.mu.Lock()
	seen := r.seen
	r.seen = nil
	r.mu.Unlock()
	for _, counted := range seen {
		if counted.times == 0 {
			continue
		}
		after := Fields{"times": counted.times, "since": counted.since.UTC().Format(time.RFC3339)}
		maps.Copy(after, counted.entry.After)
		counted.entry.After = after
		entries = append(entries, counted.entry)
	}
	return entries
}
