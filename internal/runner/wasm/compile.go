package wasm

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero"
	wasi "github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"skillyard/internal/text"
)

const (
	pageBytes = 64 << 10
	entry     = "_start"
	maxCause  = 300
	fixTarget = "Build a program for WASI preview 1, such as with GOOS=wasip1 GOARCH=wasm or --target wasm32-wasip1."
)

// Unfit is why a file cannot run as a skill.
type Unfit struct{ Reason, Fix string }

func (u *Unfit) Error() string { return u.Reason + " " + u.Fix }

func unfit(fix, format string, args ...any) *Unfit {
	return &Unfit{Reason: fmt.Sprintf(format, args...), Fix: fix}
}

// module is a compiled file, or why it could not be. Each has a runtime of its own, so all of it is freed together.
type module struct {
	runtime    wazero.Runtime
	code       wazero.CompiledModule
	unfit      *Unfit
	size       int
	startBytes uint64
	used       atomic.Pointer[time.Time]
}

// compile keeps the machine code in folder, unless that is "". An error is this machine's, not the file's.
func compile(ctx context.Context, file []byte, folder string) (*module, error) {
	m, err := compileOnce(ctx, file, folder)
	if folder != "" && err == nil && m.unfit != nil {
		// The kept code may be what is damaged, or the disk may be full.
		if err := os.RemoveAll(folder); err != nil {
			return nil, err
		}
		return compileOnce(ctx, file, "")
	}
	return m, err
}

func compileOnce(ctx context.Context, file []byte, folder string) (*module, error) {
	config := wazero.NewRuntimeConfig().WithCloseOnContextDone(true)
	if folder != "" {
		cache, err := wazero.NewCompilationCacheWithDir(folder)
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(cache)
	}
	m := &module{runtime: wazero.NewRuntimeWithConfig(ctx, config), size: len(file)}
	host, err := wasi.NewBuilder(m.runtime).Compile(ctx)
	if err == nil {
		_, err = m.runtime.InstantiateModule(ctx, host, wazero.NewModuleConfig())
	}
	if err != nil {
		return nil, err
	}
	if err := m.translate(ctx, file); err != nil {
		m.unfit = unfit(fixTarget, "The file is not a valid WebAssembly module: %s.", firstLine(err))
	} else {
		m.unfit = m.link(host)
	}
	if m.unfit != nil {
		return &module{unfit: m.unfit, size: pageBytes}, nil
	}
	return m, nil
}

func (m *module) translate(ctx context.Context, file []byte) (err error) {
	// A damaged upload must not take the server with it.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	if file, err = tame(file); err == nil {
		m.code, err = m.runtime.CompileModule(ctx, file)
	}
	return err
}

// link checks that the module is a WASI command, which wazero would find only in a call.
func (m *module) link(host wazero.CompiledModule) *Unfit {
	offered := host.ExportedFunctions()
	for _, wanted := range m.code.ImportedFunctions() {
		from, name, _ := wanted.Import()
		given, known := offered[name]
		if from != wasi.ModuleName || !known || !slices.Equal(given.ParamTypes(), wanted.ParamTypes()) || !slices.Equal(given.ResultTypes(), wanted.ResultTypes()) {
			return unfit(fixTarget, "The module imports %q from %q, which is no function of WASI preview 1.", text.Clip(name, 100), text.Clip(from, 100))
		}
	}
	if start := m.code.ExportedFunctions()[entry]; start == nil || len(start.ParamTypes()) > 0 {
		return unfit(fixTarget, "The module exports no %s(), so it is a library and not a program.", entry)
	}
	memory := m.code.ExportedMemories()["memory"]
	if memory == nil || len(m.code.ImportedMemories()) > 0 {
		return unfit(fixTarget, `The module does not export a "memory" of its own, which WASI needs.`)
	}
	m.startBytes = uint64(memory.Min()) * pageBytes
	return nil
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return text.Clip(line, maxCause)
}
