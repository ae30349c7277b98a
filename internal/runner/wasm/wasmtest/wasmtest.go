// Package wasmtest makes WebAssembly modules for tests and benchmarks, so that none is committed.
package wasmtest

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"skillyard/internal/runner/wasm"
)

// Module is a small WASI command. Function 0 is its fd_read, 1 its fd_write, and its own follow.
type Module struct {
	// Functions are instructions in the binary format, for functions of one i32 parameter.
	Functions []string
	// Start is the instructions of _start, which is the last function.
	Start string
	// Pages is the memory that it starts with, beyond the first 64 KiB.
	Pages uint64
}

// Bytes assembles the module. It also has one empty table.
func (m Module) Bytes() []byte {
	var types, bodies []string
	for _, code := range m.Functions {
		types, bodies = append(types, "\x02"), append(bodies, sized("\x00"+code+"\x0b"))
	}
	types, bodies = append(types, "\x01"), append(bodies, sized("\x00"+m.Start+"\x0b"))
	wasi := sized("wasi_snapshot_preview1")
	return []byte(wasm.Header +
		section(1, "\x60\x04\x7f\x7f\x7f\x7f\x01\x7f", "\x60\x00\x00", "\x60\x01\x7f\x00") +
		section(2, wasi+sized("fd_read")+"\x00\x00", wasi+sized("fd_write")+"\x00\x00") +
		section(3, types...) +
		section(4, "\x70\x00\x00") +
		section(5, "\x00"+number(1+m.Pages)) +
		section(7, sized("memory")+"\x02\x00", sized("_start")+"\x00"+number(uint64(2+len(m.Functions)))) +
		section(10, bodies...))
}

// Echo copies standard input to standard output.
func Echo() []byte {
	return Module{Start: "" +
		"\x41\x00\x41\x10\x36\x02\x00" + // The buffer starts at 16, as the word at 0 says.
		"\x03\x40" + // loop
		"\x41\x04\x41\x80\x20\x36\x02\x00" + // Its length, at 4, is 4096.
		"\x41\x00\x41\x00\x41\x01\x41\x04\x10\x00\x1a" + // fd_read leaves there how much it read.
		"\x41\x01\x41\x00\x41\x01\x41\x08\x10\x01\x1a" + // fd_write
		"\x41\x04\x28\x02\x00\x0d\x00" + // Again, unless that was nothing.
		"\x0b"}.Bytes()
}

// BuildGo compiles the Go program in a folder.
func BuildGo(ctx context.Context, dir string) ([]byte, error) {
	out, err := os.MkdirTemp("", "skillyard-wasm-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(out) }()
	file := filepath.Join(out, "skill.wasm")
	build := exec.CommandContext(ctx, "go", "build", "-o", file, ".")
	build.Dir, build.Env = dir, append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if said, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go build: %w: %s", err, said)
	}
	return os.ReadFile(file)
}

func section(id byte, items ...string) string {
	return string([]byte{id}) + sized(number(uint64(len(items)))+strings.Join(items, ""))
}

func sized(content string) string { return number(uint64(len(content))) + content }

func number(n uint64) string { return string(binary.AppendUvarint(nil, n)) }
