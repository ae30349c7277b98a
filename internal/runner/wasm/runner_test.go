package wasm_test

import (
	"bytes"
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/runner/wasm"
	"skillyard/internal/runner/wasm/wasmtest"
)

type object = map[string]any

func programOf(module []byte) *gateway.Program {
	files := bundle.Files{"skill.wasm": module}
	return &gateway.Program{
		Manifest: &manifest.Manifest{Name: "guest", Module: "skill.wasm", Limits: manifest.Limits{TimeoutMS: 5000, MemoryMB: 64}},
		Digest:   files.Digest(), Files: func(context.Context) (bundle.Files, error) { return files, nil },
	}
}

func run(t testing.TB, r *wasm.Runner, program *gateway.Program, limit time.Duration, input object) gateway.Reply {
	encoded, err := json.Marshal(input)
	require.NoError(t, err)
	require.NoError(t, r.Warm(t.Context(), program))
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	return r.Run(ctx, gateway.Attempt{
		Program: program, Input: encoded, TraceID: "trace", UserHash: "user", Environment: &gateway.Environment{Variables: map[string]string{"API_KEY": "k"}},
	})
}

func TestAGoProgram(t *testing.T) {
	module, err := wasmtest.BuildGo(t.Context(), "testdata/guest")
	require.NoError(t, err)
	r, program := wasm.New(wasm.Config{MaxOutputBytes: 1 << 20}), programOf(module)

	t.Run("starts afresh, and sees only its variables", func(t *testing.T) {
		randoms := map[string]bool{}
		for range 2 {
			var seen struct {
				Calls     int
				Variables []string
				Files     bool
				Random    string
				Now       time.Time
			}
			require.NoError(t, json.Unmarshal(run(t, r, program, time.Minute, object{"do": "look"}).Data, &seen))
			require.Equal(t, 1, seen.Calls)
			require.False(t, seen.Files)
			require.ElementsMatch(t, []string{"API_KEY=k", "AGENT_SKILL_TIMEOUT_MS=5000", `AGENT_SKILL_CONTEXT={"trace_id":"trace","user_id":"user","timeout_ms":5000}`}, seen.Variables)
			require.WithinDuration(t, time.Now(), seen.Now, time.Minute)
			randoms[seen.Random] = true
		}
		require.Len(t, randoms, 2)
	})
	t.Run("answers by its exit status, never by its keys", func(t *testing.T) {
		const data = `{"status":"failed","error_code":"NO","metadata":{"units":9}}`
		reply := run(t, r, program, time.Minute, object{"out": "\uFEFF" + data + "\r\n", "log": "Skill-Units: 0\nsaid the caller\n"})
		require.Equal(t, gateway.Succeeded, reply.Outcome)
		require.Equal(t, data, string(reply.Data))
		require.Nil(t, reply.Units)

		reply = run(t, r, program, time.Minute, object{"out": "{}", "log": strings.Repeat("long\n", 20_000) + "Skill-Units: 3\r\n"})
		require.Equal(t, new(int64(3)), reply.Units)
		require.NotContains(t, reply.Log, "Skill-Units")

		reply = run(t, r, program, time.Minute, object{"out": `{"error_code":"BLANK","message":"It is blank."}`, "status": 65})
		require.Equal(t, gateway.Refused, reply.Outcome)
		require.EqualValues(t, "BLANK", reply.Err.Code)
		require.Equal(t, "It is blank.", reply.Err.Message)
	})
	t.Run("fails with the cause", func(t *testing.T) {
		for cause, input := range map[string]object{
			"wrote no JSON":                  {},
			"a whole number":                 {"out": "{}", "log": "Skill-Units: -1"},
			"to refuse, but did not write":   {"out": "no", "status": 65},
			"exited with status 1.":          {"out": "{}", "status": 1},
			"out of memory: memory_mb is 64": {"do": "hoard"},
			"result is larger than 1.0 MiB":  {"do": "flood"},
			"printed more than 4.0 MiB":      {"do": "chatter"},
		} {
			reply := run(t, r, program, time.Minute, input)
			require.Equal(t, gateway.Failed, reply.Outcome, cause)
			require.Contains(t, reply.Err.Message, cause)
		}
		require.Contains(t, run(t, r, program, time.Minute, object{"do": "panic"}).Log, "panic: out of ideas")
	})
	t.Run("is stopped in its sleep", func(t *testing.T) {
		require.Equal(t, gateway.Unknown, run(t, r, program, 200*time.Millisecond, object{"do": "sleep"}).Outcome)
	})
}

func TestLimitsHoldForAnyCode(t *testing.T) {
	r := wasm.New(wasm.Config{})
	// f(n) calls f(n-1) twice, and has no loop.
	const again = "\x20\x00\x41\x01\x6b\x10\x02"
	for cause, module := range map[string]wasmtest.Module{
		"did not finish in time": {Start: "\x03\x40\x0c\x00\x0b"},
		"in time and was":        {Functions: []string{"\x20\x00\x04\x40" + again + again + "\x0b"}, Start: "\x41\x3f\x10\x02"},
	} {
		reply := run(t, r, programOf(module.Bytes()), 100*time.Millisecond, nil)
		require.Equal(t, gateway.Unknown, reply.Outcome)
		require.Contains(t, reply.Err.Message, cause)
	}
	for cause, module := range map[string]wasmtest.Module{
		"crashed: stack overflow":              {Start: "\x10\x02"},
		"crashed: out of bounds memory access": {Start: "\x41\x7f\x28\x02\x00\x1a"},
		// It traps if its table cannot grow by a million entries.
		"crashed: unreachable": {Start: "\xd0\x70\x41\x80\x80\xc0\x00\xfc\x0f\x00\x41\x7f\x46\x04\x40\x00\x0b"},
	} {
		require.Contains(t, run(t, r, programOf(module.Bytes()), time.Minute, nil).Err.Message, cause)
	}
}

func TestWhatIsNoWASICommandIsUnfit(t *testing.T) {
	echo := wasmtest.Echo()
	with := func(old, with string) []byte { return bytes.Replace(echo, []byte(old), []byte(with), 1) }
	for cause, module := range map[string][]byte{
		"lacks the header":                   []byte("text"),
		"cut off":                            echo[:len(echo)-5],
		"or damaged":                         []byte(wasm.Header + "\x02\x05\xff\xff\xff\xff\x0f"),
		"not a valid WebAssembly module":     wasmtest.Module{Start: "\x1a"}.Bytes(),
		`"fd_reed" from`:                     with("fd_read", "fd_reed"),
		`from "wasi_snapshot_preview2"`:      with("preview1", "preview2"),
		"exports no _start":                  with("_start", "_other"),
		`export a "memory"`:                  with("memory", "memoir"),
		"65 MB of memory, and memory_mb is ": wasmtest.Module{Pages: 1024}.Bytes(),
	} {
		var unfit *wasm.Unfit
		require.ErrorAs(t, wasm.New(wasm.Config{}).Warm(t.Context(), programOf(module)), &unfit, cause)
		require.Contains(t, unfit.Reason, cause)
	}
}

func TestADamagedModuleIsRefusedOrRunsWithinItsLimits(t *testing.T) {
	random, r := rand.New(rand.NewPCG(1, 1)), wasm.New(wasm.Config{MaxOutputBytes: 1 << 10})
	for range 300 {
		module := wasmtest.Echo()
		module[len(wasm.Header)+random.IntN(len(module)-len(wasm.Header))] = byte(random.UintN(256))
		program := programOf(module)
		if err := r.Warm(t.Context(), program); err != nil {
			require.ErrorAs(t, err, new(*wasm.Unfit))
		} else if reply := run(t, r, program, 20*time.Millisecond, object{}); reply.Outcome != gateway.Succeeded {
			require.NotEmpty(t, reply.Err.Message)
		}
	}
}

func TestAModuleIsCompiledOnceUntilItIsIdle(t *testing.T) {
	folder := t.TempDir()
	r, program := wasm.New(wasm.Config{CodeFolder: folder}), programOf(wasmtest.Echo())
	var reads atomic.Int32
	read := program.Files
	program.Files = func(ctx context.Context) (bundle.Files, error) { reads.Add(1); return read(ctx) }
	var callers sync.WaitGroup
	for i := range 16 {
		callers.Go(func() {
			input := `{"text":"` + strings.Repeat("é", i*1000) + `"}`
			assert.Equal(t, input, string(r.Run(t.Context(), gateway.Attempt{Program: program, Input: []byte(input)}).Data))
		})
	}
	callers.Wait()
	require.False(t, r.DropIdle(time.Hour))
	require.EqualValues(t, 1, reads.Load())

	kept, err := filepath.Glob(filepath.Join(folder, program.Digest, "*", "*"))
	require.NoError(t, err)
	require.Len(t, kept, 1)
	require.NoError(t, os.WriteFile(kept[0], []byte("damaged"), 0o600))
	require.True(t, r.DropIdle(0))
	require.Equal(t, "{}", string(run(t, r, program, time.Minute, object{}).Data))
	require.EqualValues(t, 2, reads.Load())
}

func BenchmarkCall(b *testing.B) {
	guest, err := wasmtest.BuildGo(b.Context(), "testdata/guest")
	require.NoError(b, err)
	r := wasm.New(wasm.Config{})
	for name, module := range map[string][]byte{"small": wasmtest.Echo(), "Go": guest} {
		program := programOf(module)
		require.NoError(b, r.Warm(b.Context(), program))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, gateway.Succeeded, run(b, r, program, time.Minute, object{"out": "{}"}).Outcome)
			}
		})
	}
}
