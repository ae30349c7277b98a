package python

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

// taskLeeway lets the harness interrupt a task, and say where it was, before the task is killed.
const taskLeeway = 5 * time.Second

// task is one of the checks in harness/skillyard_harness/checks. The zero value is an ordinary call.
type task struct {
	name  string
	limit time.Duration
	// memoryMB is the least that the task gets, whatever the skill's own limit.
	memoryMB    int
	environment *gateway.Environment
	// offline keeps the task off the network, whatever the skill declares.
	offline bool
	request map[string]any
}

func (t task) adjust(s *setup) {
	if t.name == "" {
		return
	}
	s.Task = t.name
	s.Limits.CPUSeconds = int((t.limit + 2*taskLeeway).Seconds())
	s.Limits.MemoryMB = max(s.Limits.MemoryMB, t.memoryMB)
}

// perform decodes the task's answer. If the skill kept it from giving one, the reply's Err says how.
// An error is the server's fault.
func (r *Runner) perform(ctx context.Context, program *gateway.Program, t task, answer any) (gateway.Reply, error) {
	request := map[string]any{"seconds": t.limit.Seconds()}
	maps.Copy(request, t.request)
	input, err := json.Marshal(request)
	if err != nil {
		return gateway.Reply{}, err
	}
	reply := r.run(ctx, gateway.Attempt{Trial: true, Program: program, Input: input, Environment: t.environment}, t)
	switch {
	case ctx.Err() != nil:
		return reply, fault.New(fault.Timeout, "The skill's checks were cut short.").Because(ctx.Err())
	case reply.Outcome == gateway.NotSent, fault.Is(replyError(reply), fault.Unavailable):
		return reply, reply.Err
	case reply.Outcome == gateway.Succeeded && json.Unmarshal(reply.Data, answer) != nil:
		return failed("The skill wrote to a file descriptor that is not its own."), nil
	}
	return reply, nil
}

// replyError keeps a nil *fault.Error from becoming an error that is not nil.
func replyError(reply gateway.Reply) error {
	if reply.Err == nil {
		return nil
	}
	return reply.Err
}
