package gateway

import (
	"fmt"
	"time"

	"skillyard/internal/fault"
)

// StoppedAt names the step in the reply that ends a skill's steps. The id is "" outside a step.
func (r Reply) StoppedAt(id string) Reply {
	if id == "" {
		return r
	}
	named := *r.Err
	named.Message = fmt.Sprintf("Stopped at the step %q. %s", id, named.Message)
	named.Details = append([]fault.Detail{{Path: "/steps/" + id, Message: "The run stopped here."}}, named.Details...)
	r.Err, r.step = &named, id
	return r
}

// Overdue is the error for a reply that came once the skill's time was up. It still names the step.
func (r Reply) Overdue(skill string, limit time.Duration) *fault.Error {
	return Reply{Err: TimedOut(skill, limit)}.StoppedAt(r.step).Err
}
