// Package edge answers calls on a device, with the server's own pipeline and runners, but a folder in
// place of PostgreSQL. docs/edge.md says what it pulls and what it reports.
package edge

import (
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"
	"runtime/debug"
	"sync/atomic"
	"time"

	"skillyard/internal/client"
	"skillyard/internal/clock"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/runner"
	"skillyard/internal/runner/python"
)

// restAfter is how long without a call makes a device idle.
const restAfter = 20 * time.Second

// Config is what a device needs.
type Config struct {
	// URL is the server's. Key is the agent's, which callers present too.
	URL, Key     string
	Folder       string
	SandboxOff   bool
	Python       string
	MaxCallBytes int64
	Log          *slog.Logger
}

// Device holds an agent's edge skills. It is safe for concurrent use, except that one Sync runs at a time.
type Device struct {
	server  *client.Client
	keyHash [sha256.Size]byte
	log     *slog.Logger
	folder  *folder
	counts  *counts
	runners *runner.Set
	gateway *gateway.Gateway
	held    atomic.Pointer[holdings]
	resting *time.Timer
}

// Open takes the folder for this process, and holds what an earlier run pulled. It needs no network.
func Open(config Config) (*Device, error) {
	f, err := openFolder(config.Folder)
	if err != nil {
		return nil, err
	}
	runners, err := runner.New(runner.Config{
		SandboxOff: config.SandboxOff, Python: config.Python, MaxOutputBytes: config.MaxCallBytes, CodeFolder: f.path(codeFolder),
		Packages: python.Packages{Dir: f.path("packages"), IndexURL: "none"}, Log: config.Log,
	})
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	d := &Device{
		server: client.New(config.URL, config.Key), keyHash: sha256.Sum256([]byte(config.Key)), log: config.Log,
		folder: f, counts: newCounts(f.path(countsFolder), config.Log), runners: runners,
	}
	// Only the runners that reach no network.
	local := map[manifest.Kind]gateway.Runner{manifest.Python: runners.Python, manifest.WASM: runners.WASM}
	d.gateway = gateway.New(newMeter(d.counts), local, clock.System{}, func(context.Context, gateway.BreakerEvent) {})
	d.resting = time.AfterFunc(restAfter, d.Rest)

	stored, err := f.readHoldings()
	if err != nil {
		d.log.Warn("the list of skills is damaged, and must be pulled again", "error", err)
	} else if stored != nil {
		for _, item := range stored.Items {
			if _, err := f.readBundle(item.Digest); err != nil {
				d.log.Warn("a skill must be pulled again", "skill", item.Manifest.Name, "error", err)
			}
		}
		d.hold(stored)
	}
	return d, nil
}

// Pulled reports whether the device has ever learnt what to hold.
func (d *Device) Pulled() bool { return d.held.Load() != nil }

// Close ends the interpreters, and frees the folder.
func (d *Device) Close() error {
	d.resting.Stop()
	d.runners.Close()
	return d.folder.close()
}

// Rest gives memory back. A module's machine code stays in the folder, so it is not compiled again.
func (d *Device) Rest() {
	d.runners.WASM.DropIdle(0)
	// Machine code is unmapped by finalizers, and what those hold goes in the collection after.
	debug.FreeOSMemory()
	debug.FreeOSMemory()
	unmapProgram()
}
