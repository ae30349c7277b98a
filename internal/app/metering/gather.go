package metering

import "time"

const (
	maxGroupSize  = 512
	maxGroupBytes = 32 << 20

	// A group of more than worthWaitingFor steps is hardly cheaper for each.
	worthWaitingFor = 32
	maxWait         = 2 * time.Millisecond
)

// gatherer forms groups. Most of a commit's cost is the same however few steps it has, so under load a
// group waits briefly for half of the steps that are about. The other half keeps the processors busy meanwhile.
type gatherer struct {
	queue chan *request
	// crowd is the most steps that were seen at once, since a wait last came to nothing.
	crowd int
	last  int
}

// next returns no steps once the queue is closed and empty.
func (g *gatherer) next() (group []*request) {
	g.crowd = max(g.crowd, g.last+len(g.queue))
	wanted := min(g.crowd/2, worthWaitingFor)
	var patience <-chan time.Time
	for bytes := 0; len(group) < maxGroupSize && bytes < maxGroupBytes; {
		if len(group) > 0 && len(g.queue) == 0 {
			if len(group) >= wanted {
				break
			}
			if patience == nil {
				patience = time.After(maxWait)
			}
		}
		select {
		case r, open := <-g.queue:
			if !open {
				return group
			}
			group, bytes = append(group, r), bytes+r.step.size()
		case <-patience:
			g.crowd, wanted = len(group), 0
		}
	}
	g.last = len(group)
	return group
}
