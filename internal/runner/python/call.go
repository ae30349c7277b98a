package python

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

var errNotBegun = errors.New("the interpreter did not begin the call")

// call is the conversation with one forked process.
type call struct {
	line      *line
	setup     setup
	maxOutput int64
	confined  bool
	network   *network
	children  children

	// sent is set once the skill may have its input.
	sent bool
	// alone is the harness's word that the skill left no other process.
	alone bool
	// orphaned is set if the fork server never said how the call ended.
	orphaned bool
}

// run returns when the call's processes have gone, or its only one has been ordered killed. Its error wraps errNotBegun.
func (c *call) run(ctx context.Context, input json.RawMessage) (gateway.Reply, error) {
	closeLine := c.line.close
	defer func() { closeLine() }()
	defer context.AfterFunc(ctx, c.line.abort)()
	printed := make(chan printout, 1)
	go func() { printed <- drain(c.line.output, c.line.abort) }()

	reply, err := c.converse(ctx, input)
	// A process that hung up is dying, and killing it now would hide why.
	if !hungUp(err) {
		c.line.kill()
	}
	var exitCode int
	var exitErr error
	if err == nil && c.alone && reply.Outcome != gateway.Failed {
		closeLine = c.line.closeLater
	} else {
		exitCode, exitErr = c.line.exitCode()
		c.orphaned = errors.Is(exitErr, io.EOF)
	}
	if !c.confined {
		// Without a sandbox, a process that left its group may still hold the pipe.
		_ = c.line.output.SetReadDeadline(time.Now().Add(grace / 4))
	}
	output, blocked := <-printed, c.network.close()

	switch {
	case !c.sent:
		return gateway.Reply{}, fmt.Errorf("%w: %w %s", errNotBegun, err, output.tail)
	case output.flooded:
		reply = failed("The skill printed more than %s.", size(maxPrinted))
	case err == nil:
	case errors.Is(err, errFrameTooLarge):
		reply = failed("The skill's result is larger than %s.", size(c.maxOutput))
	case errors.Is(err, errChildTooLarge):
		reply = failed("The skill's input for another skill is larger than %s.", size(c.maxOutput))
	case errors.Is(err, errGarbled):
		reply = failed("The skill wrote to a file descriptor that is not its own.")
	case ctx.Err() != nil:
		reply = gateway.Reply{Outcome: gateway.Unknown, Err: fault.New(fault.Timeout, "The skill did not finish in time and was stopped.")}
	case exitErr != nil:
		reply = gateway.Reply{Outcome: gateway.Unknown, Err: fault.New(fault.Unavailable, "The skill's interpreter stopped during the call.")}
	default:
		reply = c.died(exitCode)
	}
	if reply.Outcome == gateway.Failed && c.line.cgroup != nil && c.line.cgroup.RanOutOfMemory() {
		reply = failed("%s Together, its processes ran out of memory: memory_mb is %d.", reply.Err.Message, c.setup.Limits.MemoryMB)
	}
	reply.Log, reply.Blocked = output.tail, blocked
	return reply, nil
}

func (c *call) converse(ctx context.Context, input json.RawMessage) (gateway.Reply, error) {
	channel := c.line.channel
	setup, err := json.Marshal(c.setup)
	if err != nil {
		return gateway.Reply{}, err
	}
	if group := c.line.cgroup; group != nil { // Scratch files are memory too.
		if err := group.Limit(int64(c.setup.Limits.MemoryMB)<<20 + int64(c.setup.Limits.ScratchBytes)); err != nil {
			return gateway.Reply{}, err
		}
	}
	if err := writeFrame(channel, setupFrame, setup); err != nil {
		return gateway.Reply{}, err
	}
	pid, err := readReady(channel)
	if err != nil {
		return gateway.Reply{}, err
	}
	c.network.open(ctx, pid)
	c.sent = true
	// A process with no memory for its input stops reading it, but still leaves a verdict.
	if err := writeFrame(channel, inputFrame, input); err != nil && !hungUp(err) {
		return gateway.Reply{}, err
	}
	header, err := c.children.serve(ctx, channel, c.maxOutput)
	if err != nil {
		return gateway.Reply{}, err
	}
	v, err := readVerdict(header, channel)
	if err != nil {
		return gateway.Reply{}, err
	}
	c.alone = v.Alone
	if relayed, ok := c.children.failures[v.Child]; ok {
		return relayed, nil
	}
	reply, err := v.reply()
	if err == nil && reply.Outcome == gateway.Succeeded {
		reply.Data, err = readFrame(channel, dataFrame, c.maxOutput)
	}
	return reply, err
}

// died explains a process that ended with no verdict.
func (c *call) died(exitCode int) gateway.Reply {
	signal := syscall.Signal(-exitCode)
	switch {
	case exitCode >= 0:
		return failed("The skill exited with status %d before it returned a result.", exitCode)
	case signal == syscall.SIGXCPU:
		return failed("The skill used up its %d seconds of CPU time.", c.setup.Limits.CPUSeconds)
	default:
		return failed("The skill crashed with the signal %s (%s).", unix.SignalName(signal), signal)
	}
}

func hungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET)
}

func size(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%d bytes", bytes)
}
