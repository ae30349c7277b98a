package search

import (
	"math"
	"sync"
)

// Vector is a text's embedding, of length one.
type Vector []float32

// unit scales v to length one, unless it is all zeros.
func (v Vector) unit() Vector {
	if length := float32(math.Sqrt(v.dot(v))); length > 0 {
		for i := range v {
			v[i] /= length
		}
	}
	return v
}

// dot is zero for vectors of different models.
func (v Vector) dot(other Vector) float64 {
	if len(v) != len(other) {
		return 0
	}
	// Four sums do not wait for each other.
	var a, b, c, d float32
	for ; len(v) >= 4 && len(other) >= 4; v, other = v[4:], other[4:] {
		a, b, c, d = a+v[0]*other[0], b+v[1]*other[1], c+v[2]*other[2], d+v[3]*other[3]
	}
	for i := range v {
		a += v[i] * other[i]
	}
	return float64(a + b + c + d)
}

// Vectors holds each document's embedding. It is safe for concurrent use, and its zero value is empty.
type Vectors struct {
	mu   sync.RWMutex
	byID map[int64]Vector
}

// Put sets a document's vector.
func (s *Vectors) Put(id int64, vector Vector) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[int64]Vector{}
	}
	s.byID[id] = vector
}

// neighbours is how many documents a query's meaning can bring in or lift.
const neighbours = 20

// Nearest returns the few documents that keep accepts and whose cosine with query is above floor. A score is
// the lead over the first that was left out, since some models put all texts close together.
func (s *Vectors) Nearest(query Vector, floor float64, keep func(id int64) bool) []Hit {
	s.mu.RLock()
	defer s.mu.RUnlock()
	top := NewTop(neighbours+1, BestFirst)
	for id, vector := range s.byID {
		if keep(id) {
			if cosine := query.dot(vector); cosine > floor {
				top.Offer(Hit{ID: id, Score: cosine})
			}
		}
	}
	near := top.Sorted()
	if len(near) > neighbours {
		if near[neighbours].Score < near[0].Score {
			floor = near[neighbours].Score
		}
		near = near[:neighbours]
	}
	for i := range near {
		near[i].Score -= floor
	}
	return near
}

// Fuse gives words and meaning an equal say, each scaled by its best score. An exact name stays first.
// near comes best first, and matches is changed in place.
func Fuse(matches, near []Hit) []Hit {
	if len(near) == 0 {
		return matches
	}
	meaning := make(map[int64]float64, len(near))
	for _, hit := range near {
		meaning[hit.ID] = hit.Score / near[0].Score
	}
	best := 0.0
	for _, hit := range matches {
		best = max(best, hit.Score)
	}
	for i, hit := range matches {
		if matches[i].Score = hit.Score/best + meaning[hit.ID]; hit.Exact {
			matches[i].Score += 2
		}
		delete(meaning, hit.ID)
	}
	for id, score := range meaning {
		matches = append(matches, Hit{ID: id, Score: score})
	}
	return matches
}
