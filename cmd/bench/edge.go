package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/prometheus/procfs"
)

// deviceRest is a little longer than a device takes to count as idle.
const deviceRest = 25 * time.Second

const edgeManifest = `
name: %s
version: 1.0.0
description: Returns its message.
execution_mode: edge
`

// edgeDevice prints the memory of a device that holds a module built from Go: on the start that pulls and compiles it, and on the next.
func edgeDevice(ctx context.Context, r *rig, o options) error {
	if _, err := procfs.Self(); err != nil {
		fmt.Println("Not measured: this system has no /proc.")
		return nil
	}
	module, err := r.buildGoEcho(ctx)
	if err != nil {
		return err
	}
	device := &target{body: `{"input":` + message + `}`, want: []string{`"status":"success"`, message}}
	if err := r.moduleShop(ctx, device, edgeManifest, "on-device", module); err != nil {
		return err
	}
	fmt.Println("Resident MiB, and the part of it that is not mapped from a file:")
	for _, start := range []string{"first start", "next start"} {
		device.process, err = launch(ctx, filepath.Join(r.dir, "edge.log"), o.binary, "edge",
			"--url", r.server.url, "--token", device.token, "--data", filepath.Join(r.dir, "edge"), "--sync-every", "10s", "--listen")
		if err != nil {
			return err
		}
		if err := errors.Join(idleAndBusy(ctx, o, device, start), device.process.stop()); err != nil {
			return err
		}
	}
	return nil
}

func idleAndBusy(ctx context.Context, o options, device *target, start string) error {
	if err := errors.Join(printResident(ctx, device.process, time.Second, start), printResident(ctx, device.process, deviceRest, "idle")); err != nil {
		return err
	}
	began := time.Now()
	if err := device.call(ctx); err != nil {
		return err
	}
	fmt.Printf("%14s(the first call took %d ms)\n", "", time.Since(began).Milliseconds())
	before := device.successes
	if _, err := device.load(ctx, 4, o.round); err != nil {
		return err
	}
	if err := printResident(ctx, device.process, 0, fmt.Sprintf("after %d calls from 4 callers", device.successes-before)); err != nil {
		return err
	}
	return printResident(ctx, device.process, deviceRest, "idle again")
}

func printResident(ctx context.Context, p *process, after time.Duration, label string) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(after):
	}
	proc, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		return err
	}
	status, err := proc.NewStatus()
	if err == nil {
		fmt.Printf("%5.1f /%5.1f  %s\n", float64(status.VmRSS)/(1<<20), float64(status.RssAnon)/(1<<20), label)
	}
	return err
}
