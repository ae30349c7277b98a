// Package search ranks skills against a query. The index lives in memory, and each replica fills its own.
package search

import (
	"cmp"
	"slices"
	"sync"
)

// Index is an inverted index of documents. It is safe for concurrent use.
type Index struct {
	mu sync.RWMutex
	// A document's slot is its position in entries. Slots are dense, so a search can score into an array.
	entries     []entry
	slots       map[int64]int32
	freeSlots   []int32
	postings    map[string][]posting // by term, in slot order
	names       map[string][]int32   // slots by nameKey
	vocabulary  vocabulary
	totalLength int64
	// learned outlives a document, so that a new version keeps it.
	learned map[int64]Terms
}

type entry struct {
	id     int64
	name   string
	length int32
	words  []*word
	// learnedLength sums the counts of the learned terms that are in the postings.
	learnedLength int32
	sensitive     bool
}

type posting struct {
	slot int32
	// count is from the document's own text, and learned from use.
	count, learned int32
}

// NewIndex returns an empty index.
func NewIndex() *Index {
	return &Index{
		learned:    map[int64]Terms{},
		slots:      map[int64]int32{},
		postings:   map[string][]posting{},
		names:      map[string][]int32{},
		vocabulary: vocabulary{byText: map[string]*word{}, families: map[string][]*word{}},
	}
}

// Put adds a document, replacing any earlier one with its ID. The next search sees it.
func (x *Index) Put(doc Document) {
	counts, length := doc.wordCounts()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(doc.ID)

	slot := x.takeSlot()
	added := entry{id: doc.ID, name: nameKey(doc.Name), length: length, sensitive: doc.Sensitive, words: make([]*word, 0, len(counts))}
	for text, count := range counts {
		w := x.vocabulary.use(text)
		added.words = append(added.words, w)
		x.posting(w.term, slot).count += count
	}
	x.entries[slot] = added
	x.slots[doc.ID] = slot
	x.names[added.name] = append(x.names[added.name], slot)
	x.totalLength += int64(length)
	x.addLearned(slot)
}

// Teach replaces what has been learned about a document, which need not have been put yet.
func (x *Index) Teach(id int64, terms Terms) {
	x.mu.Lock()
	defer x.mu.Unlock()
	slot, present := x.slots[id]
	if present {
		x.removeLearned(slot)
	}
	if x.learned[id] = terms; len(terms) == 0 {
		delete(x.learned, id)
	}
	if present {
		x.addLearned(slot)
	}
}

// Sensitive reports whether a document was put as one that must not learn.
func (x *Index) Sensitive(id int64) bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	slot, present := x.slots[id]
	return present && x.entries[slot].sensitive
}

func (x *Index) addLearned(slot int32) {
	e := &x.entries[slot]
	if e.sensitive {
		return
	}
	for term, count := range x.learned[e.id] {
		x.posting(term, slot).learned = count
		e.learnedLength += count
	}
}

func (x *Index) removeLearned(slot int32) {
	e := &x.entries[slot]
	for term := range x.learned[e.id] {
		list := x.postings[term]
		if at, found := findSlot(list, slot); found {
			if list[at].learned = 0; list[at].count == 0 {
				deleteAt(x.postings, term, at)
			}
		}
	}
	e.learnedLength = 0
}

// posting finds or makes a document's place in a term's list.
func (x *Index) posting(term string, slot int32) *posting {
	list := x.postings[term]
	at, found := findSlot(list, slot)
	if !found {
		list = slices.Insert(list, at, posting{slot: slot})
		x.postings[term] = list
	}
	return &list[at]
}

// Remove forgets a document. An unknown ID is not an error.
func (x *Index) Remove(id int64) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(id)
}

func (x *Index) remove(id int64) {
	slot, ok := x.slots[id]
	if !ok {
		return
	}
	x.removeLearned(slot)
	old := x.entries[slot]
	for _, w := range old.words {
		if at, found := findSlot(x.postings[w.term], slot); found {
			deleteAt(x.postings, w.term, at)
		}
		x.vocabulary.release(w)
	}
	deleteAt(x.names, old.name, slices.Index(x.names[old.name], slot))
	delete(x.slots, id)
	x.entries[slot] = entry{}
	x.freeSlots = append(x.freeSlots, slot)
	x.totalLength -= int64(old.length)
}

func (x *Index) takeSlot() int32 {
	if last := len(x.freeSlots) - 1; last >= 0 {
		slot := x.freeSlots[last]
		x.freeSlots = x.freeSlots[:last]
		return slot
	}
	x.entries = append(x.entries, entry{})
	return int32(len(x.entries) - 1) //nolint:gosec // Memory runs out long before two billion skills.
}

func findSlot(list []posting, slot int32) (at int, found bool) {
	return slices.BinarySearchFunc(list, slot, func(p posting, slot int32) int { return cmp.Compare(p.slot, slot) })
}

// deleteAt removes one element from a key's list, and the key with its last element.
func deleteAt[T any](lists map[string][]T, key string, at int) {
	if list := slices.Delete(lists[key], at, at+1); len(list) > 0 {
		lists[key] = list
	} else {
		delete(lists, key)
	}
}
