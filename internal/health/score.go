package health

import "math"

// Grade is a score in a word. The values are part of the API.
type Grade string

// The grades.
const (
	NoData   Grade = "no_data"
	Healthy  Grade = "healthy"
	Degraded Grade = "degraded"
	Failing  Grade = "failing"
)

// With no slow calls, these are a little over 5% and 15% of errors.
const (
	leastHealthy  = 0.81
	leastDegraded = 0.52
)

// ErrorRate is the share of calls that failed. It is zero if there were none.
func (c Counts) ErrorRate() float64 { return c.share(c.Errors) }

func (c Counts) share(n int64) float64 { return float64(n) / float64(max(c.Calls, 1)) }

// Score runs from 0 to 1, and is nil without calls. The fourth power spreads out the error rates
// that matter, which are the small ones. A slow answer is still an answer, so it costs less.
func (c Counts) Score() *float64 {
	if c.Calls == 0 {
		return nil
	}
	score := math.Pow(1-c.ErrorRate(), 4) * (1 - 0.4*c.share(c.Slow))
	return &score
}

// Grade puts the score in a word.
func (c Counts) Grade() Grade {
	switch score := c.Score(); {
	case score == nil:
		return NoData
	case *score >= leastHealthy:
		return Healthy
	case *score >= leastDegraded:
		return Degraded
	}
	return Failing
}
