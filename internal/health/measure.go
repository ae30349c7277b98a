package health

import "time"

// Counts are what some calls came to.
type Counts struct {
	// Calls are those that were the skill's to answer. Errors, Refusals and Slow are parts of them.
	Calls    int64
	Errors   int64
	Refusals int64
	// Slow are the calls that were answered, but later than the skill promises.
	Slow int64
	// Violations are the calls in which the skill's output broke its schema.
	Violations int64
	Fallbacks  int64
	// CacheHits and Mistakes never reached the skill. A mistake is the caller's, such as bad input.
	CacheHits int64
	Mistakes  int64
	// ResultBytes is the size of the successes' data.
	ResultBytes int64
}

// Measure is Counts with the detail behind them.
type Measure struct {
	Counts
	Latency      Histogram        `gorm:"serializer:json"`
	ErrorCodes   map[string]int64 `gorm:"serializer:json"`
	RefusalCodes map[string]int64 `gorm:"serializer:json"`
	MistakeCodes map[string]int64 `gorm:"serializer:json"`
}

// Class is what a call says of its skill.
type Class int

// The classes.
const (
	Success Class = iota
	Error
	Refusal
	CacheHit
	Mistake
	// Diverted is a call that a fallback answered without the skill being asked.
	Diverted
)

// Observation is one call.
type Observation struct {
	Class Class
	// Code goes with an Error, a Refusal or a Mistake.
	Code string
	// Took is zero if the skill never ran.
	Took                      time.Duration
	Slow, Violation, FellBack bool
	ResultBytes               int
}

// Observe counts a call.
func (m *Measure) Observe(o Observation) {
	switch o.Class {
	case CacheHit:
		m.CacheHits++
		return
	case Diverted:
		m.Fallbacks++
		return
	case Mistake:
		m.Mistakes++
		count(&m.MistakeCodes, o.Code, 1)
		return
	case Error:
		m.Errors++
		count(&m.ErrorCodes, o.Code, 1)
	case Refusal:
		m.Refusals++
		count(&m.RefusalCodes, o.Code, 1)
	case Success:
		m.ResultBytes += int64(o.ResultBytes)
	}
	m.Calls++
	m.Slow += one(o.Slow && o.Class != Error)
	m.Violations += one(o.Violation)
	m.Fallbacks += one(o.FellBack)
	if o.Took > 0 {
		count(&m.Latency, bucketOf(o.Took), 1)
	}
}

// Add merges other into c.
func (c *Counts) Add(other Counts) {
	c.Calls += other.Calls
	c.Errors += other.Errors
	c.Refusals += other.Refusals
	c.Slow += other.Slow
	c.Violations += other.Violations
	c.Fallbacks += other.Fallbacks
	c.CacheHits += other.CacheHits
	c.Mistakes += other.Mistakes
	c.ResultBytes += other.ResultBytes
}

// Add merges other into m.
func (m *Measure) Add(other *Measure) {
	m.Counts.Add(other.Counts)
	countAll(&m.Latency, other.Latency)
	countAll(&m.ErrorCodes, other.ErrorCodes)
	countAll(&m.RefusalCodes, other.RefusalCodes)
	countAll(&m.MistakeCodes, other.MistakeCodes)
}

func count[M ~map[K]int64, K comparable](counts *M, key K, n int64) {
	if *counts == nil {
		*counts = M{}
	}
	(*counts)[key] += n
}

func countAll[M ~map[K]int64, K comparable](counts *M, more M) {
	for key, n := range more {
		count(counts, key, n)
	}
}

func one(yes bool) int64 {
	if yes {
		return 1
	}
	return 0
}
