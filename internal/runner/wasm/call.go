package wasm

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/sys"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/text"
)

const (
	maxPrinted = 4 << 20
	maxLog     = 16 << 10
)

// call runs a fresh instance, which has standard streams, variables, clocks and random bytes, and nothing else.
func (m *module) call(ctx context.Context, attempt gateway.Attempt, maxOutput int64) gateway.Reply {
	limits := attempt.Program.Manifest.Limits
	running, stop := context.WithCancel(ctx)
	defer stop()
	output, printed := &stream{limit: maxOutput, keep: maxOutput, stop: stop}, &stream{limit: maxPrinted, keep: maxLog, stop: stop}
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().WithArgs(attempt.Program.Manifest.Name).
		WithStdin(bytes.NewReader(attempt.Input)).WithStdout(output).WithStderr(printed).
		WithRandSource(rand.Reader).WithSysWalltime().WithSysNanotime().WithOsyield(runtime.Gosched).WithNanosleep(sleepWithin(running)).
		WithEnv("AGENT_SKILL_CONTEXT", attempt.SkillContext()).WithEnv("AGENT_SKILL_TIMEOUT_MS", strconv.Itoa(limits.TimeoutMS))
	if attempt.Environment != nil {
		for name, value := range attempt.Environment.Variables {
			if strings.ContainsRune(value, 0) {
				return failed("The value of %s holds a NUL character, which no environment variable can.", name)
			}
			config = config.WithEnv(name, value)
		}
	}
	memory, err := reserve(limits.MemoryMB)
	if err != nil {
		return notStarted(err)
	}
	defer memory.release()

	err = m.start(experimental.WithMemoryAllocator(running, memory), config)
	var status uint32
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	var reply gateway.Reply
	log := printed.kept()
	switch {
	case output.flooded():
		reply = failed("The skill's result is larger than %s.", humanize.IBytes(uint64(maxOutput)))
	case printed.flooded():
		reply = failed("The skill printed more than %s.", humanize.IBytes(maxPrinted))
	case ctx.Err() != nil:
		reply = gateway.Reply{Outcome: gateway.Unknown, Err: fault.New(fault.Timeout, "The skill did not finish in time and was stopped.")}
	case err == nil && status == 0:
		reply, log = success(output.kept(), log)
	case err == nil && status == refusalStatus:
		reply = refusal(output.kept())
	case memory.ranOut:
		reply = failed("The skill ran out of memory: memory_mb is %d.", limits.MemoryMB)
	case err != nil:
		reply = failed("The skill crashed: %s.", strings.TrimPrefix(firstLine(err), "wasm error: "))
	default:
		reply = failed("The skill exited with status %d.", status)
	}
	reply.Log = text.Clip(string(log), maxLog)
	return reply
}

func (m *module) start(ctx context.Context, config wazero.ModuleConfig) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	instance, err := m.runtime.InstantiateModule(ctx, m.code, config)
	if err != nil {
		return err
	}
	defer func() { _ = instance.Close(ctx) }()
	_, err = instance.ExportedFunction(entry).Call(ctx)
	return err
}

// sleepWithin wakes a sleeping module when its time is up, which wazero's own sleep would not.
func sleepWithin(ctx context.Context) sys.Nanosleep {
	return func(ns int64) {
		select {
		case <-ctx.Done():
		case <-time.After(time.Duration(ns)):
		}
	}
}

// stream keeps the last bytes written to it, and stops the module once there were too many.
type stream struct {
	limit, keep, total int64
	stop               func()
	tail               []byte
}

var errFlooded = errors.New("too much output")

func (s *stream) Write(p []byte) (int, error) {
	if s.total += int64(len(p)); s.flooded() {
		s.stop()
		return 0, errFlooded
	}
	if s.tail = append(s.tail, p...); int64(len(s.tail)) > 2*s.keep {
		s.tail = bytes.Clone(s.kept())
	}
	return len(p), nil
}

func (s *stream) flooded() bool { return s.total > s.limit }

func (s *stream) kept() []byte { return s.tail[max(0, int64(len(s.tail))-s.keep):] }
