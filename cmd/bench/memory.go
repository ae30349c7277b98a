package main

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/procfs"

	"skillyard/internal/money"
)

// memory prints the most that the server held during each tenth of a long run at 32 callers.
func memory(ctx context.Context, r *rig, o options) error {
	const name, parts = "memory", 10
	server, err := procfs.NewProc(r.server.cmd.Process.Pid)
	if err != nil {
		fmt.Println("Not measured: this system has no /proc.")
		return nil
	}
	gateway, err := r.shop(ctx, name, r.upstream.url, "")
	if err != nil {
		return err
	}
	for part := 1; part <= parts; part++ {
		peak, before, began := 0, gateway.successes, time.Now()
		for gateway.successes < o.calls*part/parts {
			if _, err := gateway.load(ctx, 32, time.Second); err != nil {
				return err
			}
			stat, err := server.Stat()
			if err != nil {
				return err
			}
			peak = max(peak, stat.ResidentMemory())
		}
		if gateway.successes > before {
			fmt.Printf("%9d calls  %4d MiB resident  %6.0f calls/s\n", gateway.successes, peak>>20, float64(gateway.successes-before)/time.Since(began).Seconds())
		}
	}
	return r.admin.checkBooks(ctx, name, money.Amount(gateway.successes)*price)
}
