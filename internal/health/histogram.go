package health

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Bucket n ends at shortest × growth^n, so a value is within 4% of its bucket's middle.
// Buckets are stored, and these two can never change.
const (
	shortest = 50 * time.Microsecond
	growth   = 1.08
)

// Histogram counts durations by bucket. Histograms add up exactly, which percentiles do not.
type Histogram map[int]int64

func bucketOf(d time.Duration) int {
	return int(math.Ceil(math.Log(float64(max(d, shortest))/float64(shortest)) / math.Log(growth)))
}

// Count is how many durations it holds.
func (h Histogram) Count() (count int64) {
	for _, n := range h {
		count += n
	}
	return count
}

// Percentile is the duration that p of every hundred did not pass. It is zero if there were none.
func (h Histogram) Percentile(p int64) time.Duration {
	rank := (h.Count()*p + 99) / 100
	for _, bucket := range slices.Sorted(maps.Keys(h)) {
		if rank -= h[bucket]; rank <= 0 {
			return middleOf(bucket)
		}
	}
	return 0
}

// WithoutSlowest returns a copy that lacks the n longest durations.
func (h Histogram) WithoutSlowest(n int64) Histogram {
	rest := Histogram{}
	for _, bucket := range slices.Backward(slices.Sorted(maps.Keys(h))) {
		if h[bucket] > n {
			rest[bucket] = h[bucket] - n
		}
		n = max(n-h[bucket], 0)
	}
	return rest
}

func middleOf(bucket int) time.Duration {
	return time.Duration(float64(shortest) * math.Pow(growth, float64(bucket)) * 2 / (1 + growth))
}

// mergeStored adds up histograms as they are stored, one after another: {"3": 1, "7": 2}{"3": 5}.
// They hold nothing but whole numbers, and a ranking reads too many to decode each as JSON.
func mergeStored(objects string) Histogram {
	merged, bucket := Histogram{}, -1
	for digits := range strings.FieldsFuncSeq(objects, func(r rune) bool { return r < '0' || r > '9' }) {
		if n, _ := strconv.ParseInt(digits, 10, 64); bucket < 0 {
			bucket = int(n)
		} else {
			merged[bucket] += n
			bucket = -1
		}
	}
	return merged
}
