package marketplace

import (
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"time"

	"skillyard/internal/lru"
	"skillyard/internal/search"
	"skillyard/internal/text"
)

const (
	// followUpWindow is how soon after a search a call must start to count as its answer.
	followUpWindow = 5 * time.Minute
	// repeatWindow is how long a team's same words for the same skill count as one task.
	repeatWindow = time.Hour

	searchesPerAgent = 8
	resultsPerSearch = 50
	maxNotedChars    = 1000
	maxAgents        = 5_000
	// maxNotes bounds each kind of note between two flushes, and maxTeamNotes one team's share.
	maxNotes     = 20_000
	maxTeamNotes = 5_000
)

// notebook holds what search has yet to learn from. Sentences live only here, in memory.
type notebook struct {
	mu       sync.Mutex
	searches map[int64][]agentSearch // by agent, oldest first
	counted  *lru.Cache[uint64, time.Time]
	seed     maphash.Seed
	notes
}

// notes is what one flush writes.
type notes struct {
	tasks     []notedTask
	followUps map[[2]int64]search.FollowUp // by agent and skill
	misses    map[teamAndTopic]search.Miss
	byTeam    map[int64]int
}

type notedTask struct {
	skillID, teamID int64
	words           string
}

type teamAndTopic struct {
	teamID int64
	key    string
}

type agentSearch struct {
	words    string
	skillIDs []int64
	at       time.Time
}

func newNotebook() *notebook {
	return &notebook{searches: map[int64][]agentSearch{}, counted: lru.New[uint64, time.Time](maxNotes), seed: maphash.MakeSeed(), notes: newNotes()}
}

func newNotes() notes {
	return notes{followUps: map[[2]int64]search.FollowUp{}, misses: map[teamAndTopic]search.Miss{}, byTeam: map[int64]int{}}
}

func (n *notebook) searched(agentID int64, words string, skillIDs []int64, at time.Time) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if earlier := n.searches[agentID]; len(earlier) > 0 || len(n.searches) < maxAgents {
		latest := agentSearch{text.Clip(words, maxNotedChars), slices.Clone(skillIDs[:min(len(skillIDs), resultsPerSearch)]), at}
		n.searches[agentID] = append(earlier[max(len(earlier)+1-searchesPerAgent, 0):], latest)
	}
}

// called notes a successful call of another team's skill. A person's has no AgentID.
func (n *notebook) called(call search.FollowUp, task string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if task != "" {
		n.addTask(call, text.Clip(task, maxNotedChars))
	}
	if call.AgentID != 0 && !n.answerSearch(call) && len(n.followUps) < maxNotes {
		n.followUps[[2]int64{call.AgentID, call.SkillID}] = call
	}
}

// calledElsewhere takes the calls that replicas could not match with a search of their own.
func (n *notebook) calledElsewhere(calls []search.FollowUp) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, call := range calls {
		n.answerSearch(call)
	}
}

// answerSearch credits the agent's latest search that showed the skill, and crosses the skill off its earlier ones.
func (n *notebook) answerSearch(call search.FollowUp) (answered bool) {
	searches := n.searches[call.AgentID]
	for i, s := range slices.Backward(searches) {
		at := slices.Index(s.skillIDs, call.SkillID)
		if wait := call.At.Sub(s.at); at < 0 || wait < 0 || wait > followUpWindow {
			continue
		}
		searches[i].skillIDs = slices.Delete(s.skillIDs, at, at+1)
		if !answered {
			n.addTask(call, s.words)
		}
		answered = true
	}
	return answered
}

func (n *notebook) addTask(call search.FollowUp, words string) {
	task := notedTask{call.SkillID, call.TeamID, words}
	key := maphash.Comparable(n.seed, task)
	if last, ok := n.counted.Get(key); ok && call.At.Sub(last) < repeatWindow || !n.hasRoom(len(n.tasks), call.TeamID) {
		return
	}
	n.counted.Set(key, call.At)
	n.tasks = append(n.tasks, task)
}

func (n *notebook) missed(miss search.Miss) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.hasRoom(len(n.misses), miss.TeamID) {
		n.misses[teamAndTopic{miss.TeamID, miss.Key}] = miss
	}
}

func (n *notebook) hasRoom(held int, teamID int64) bool {
	n.byTeam[teamID]++
	return held < maxNotes && n.byTeam[teamID] <= maxTeamNotes
}

// searchingAgents forgets the agents that have not searched since a time, and returns the others.
func (n *notebook) searchingAgents(since time.Time) []int64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	maps.DeleteFunc(n.searches, func(_ int64, searches []agentSearch) bool { return searches[len(searches)-1].at.Before(since) })
	return slices.Collect(maps.Keys(n.searches))
}

func (n notes) empty() bool { return len(n.tasks)+len(n.followUps)+len(n.misses) == 0 }

func (n *notebook) written() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.empty()
}

func (n *notebook) take() notes {
	n.mu.Lock()
	defer n.mu.Unlock()
	taken := n.notes
	n.notes = newNotes()
	return taken
}

// putBack keeps notes that could not be written, with what has come since while there is room.
func (n *notebook) putBack(old notes) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.tasks = append(old.tasks, n.tasks[:min(len(n.tasks), maxNotes-len(old.tasks))]...)
	maps.Copy(old.misses, n.misses)
	maps.Copy(old.followUps, n.followUps)
	n.misses, n.followUps = old.misses, old.followUps
}
