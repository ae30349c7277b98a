package gateway

import (
	"math/bits"
	"sync"
	"time"
	"unicode"

	"skillyard/internal/calls"
	"skillyard/internal/lru"
)

const (
	repeatsBeforeHint = 3
	// Calls further apart than this are not one loop.
	repeatGap = 5 * time.Minute
	// nearlySame is the share of two inputs' words that both have.
	nearlySame = 0.8
	maxHabits  = 50_000
)

type habitKey struct {
	caller  string
	endUser calls.EndUser
}

// habit is one caller's last call, and how many like it came in a row.
type habit struct {
	mu      sync.Mutex
	skillID int64
	input   sketch
	at      time.Time
	count   int
}

func newHabits() *lru.Cache[habitKey, *habit] {
	return lru.New[habitKey, *habit](maxHabits)
}

func (g *Gateway) countRepeats(c *call, input []byte) int {
	if c.result.Replayed {
		return 0
	}
	h := g.habits.GetOrMake(habitKey{c.access.CallerID, c.endUser}, func() *habit { return &habit{} })
	words, now := sketchOf(input), c.result.StartedAt
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.skillID != c.parties.SkillID || now.Sub(h.at) > repeatGap || !h.input.resembles(words) {
		h.count = 0
	}
	h.skillID, h.input, h.at, h.count = c.parties.SkillID, words, now, h.count+1
	return h.count
}

// sketch is a text's words, whatever their case, order and punctuation, in a few bytes.
type sketch struct {
	// set has one bit for each word.
	set [8]uint64
	sum uint64
}

func sketchOf(text []byte) (s sketch) {
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a
	word := uint64(offset)
	endWord := func() {
		if word != offset {
			s.set[word>>32%8] |= 1 << (word >> 16 % 64)
			s.sum, word = s.sum+word, offset
		}
	}
	for _, r := range string(text) {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			endWord()
			continue
		}
		if word = (word ^ uint64(unicode.ToLower(r))) * prime; r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r) {
			endWord()
		}
	}
	endWord()
	return s
}

func (s sketch) resembles(other sketch) bool {
	var both, either int
	for i := range s.set {
		both += bits.OnesCount64(s.set[i] & other.set[i])
		either += bits.OnesCount64(s.set[i] | other.set[i])
	}
	// Long texts fill the set, and would all look alike.
	const tooFull = 256
	return s.sum == other.sum || either < tooFull && float64(both) >= nearlySame*float64(either)
}
