package python

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/sandbox"
)

// patience bounds waits that end at once on a quiet machine.
const patience = time.Minute

var (
	testLog    = slog.New(slog.NewTextHandler(os.Stderr, nil))
	confined   = sync.OnceValue(func() *sandbox.Sandbox { return sandbox.New(sandbox.Config{Log: testLog}) })
	unconfined = sync.OnceValue(func() *sandbox.Sandbox { return sandbox.New(sandbox.Config{Off: true}) })
)

func newRunner(t testing.TB, sb *sandbox.Sandbox, config Config) *Runner {
	t.Helper()
	require.NoError(t, sb.Err())
	runner := New(sb, config)
	t.Cleanup(runner.Close)
	return runner
}

// skill is a program whose function "run" takes keywords.
func skill(code string) *gateway.Program {
	return program(manifest.Entry{File: "main.py", Function: "run", Convention: manifest.Keywords}, bundle.Files{"main.py": []byte(code)})
}

func program(entry manifest.Entry, files bundle.Files) *gateway.Program {
	return &gateway.Program{
		Manifest: &manifest.Manifest{Name: "test", Entry: entry, Limits: manifest.Limits{TimeoutMS: 60_000, MemoryMB: 256}},
		Digest:   fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, files))),
		Files:    func(context.Context) (bundle.Files, error) { return files, nil },
	}
}

func run(runner *Runner, program *gateway.Program, input string) gateway.Reply {
	return runUntil(context.Background(), runner, program, input)
}

func runUntil(ctx context.Context, runner *Runner, program *gateway.Program, input string) gateway.Reply {
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply := runner.Run(bounded, gateway.Attempt{Program: program, CallID: "call-1", TraceID: "trace-1", UserHash: "user-1", Input: json.RawMessage(input)})
	if bounded.Err() != nil && ctx.Err() == nil {
		return gateway.Reply{Err: fault.New(fault.Internal, "The runner hung.")}
	}
	return reply
}

func requireData(t testing.TB, want string, reply gateway.Reply) {
	t.Helper()
	require.Equal(t, gateway.Succeeded, reply.Outcome, "%v\n%s", reply.Err, reply.Log)
	require.Equal(t, want, string(reply.Data))
}

func requireFailure(t testing.TB, cause string, reply gateway.Reply) {
	t.Helper()
	require.Equal(t, gateway.Failed, reply.Outcome, "%v %s\n%s", reply.Err, reply.Data, reply.Log)
	require.Equal(t, fault.SkillFailed, reply.Err.Code)
	require.Contains(t, reply.Err.Message, cause)
	require.Empty(t, reply.Data)
}
