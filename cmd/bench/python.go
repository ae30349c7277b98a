package main

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"skillyard/internal/money"
	"skillyard/internal/sandbox"
)

const echoCode = "def execute(input_data):\n    return input_data\n"

// pythonCalls sets one caller's whole round trip beside the start of the interpreter that the sandbox runs.
func pythonCalls(ctx context.Context, r *rig, o options) error {
	const name = "python"
	box := sandbox.New(sandbox.Config{})
	if err := box.Err(); err != nil {
		return err
	}
	interpreter, _ := box.Python()
	gateway, err := r.shop(ctx, name, "", echoCode)
	if err != nil {
		return err
	}
	if _, err := gateway.load(ctx, 1, o.round/4+1); err != nil {
		return err
	}
	var calls, bare, ready, ratios []float64
	for range o.rounds {
		s, err := gateway.load(ctx, 1, o.round)
		if err != nil {
			return err
		}
		doingNothing, err := startPython(ctx, interpreter, "pass")
		if err != nil {
			return err
		}
		readingJSON, err := startPython(ctx, interpreter, "import json")
		if err != nil {
			return err
		}
		calls, bare, ready, ratios = append(calls, s.p50), append(bare, doingNothing), append(ready, readingJSON), append(ratios, s.p50/readingJSON)
	}
	fmt.Printf("A paid, sandboxed call takes %.2f ms. Starting Python takes %.2f ms, and %.2f ms once it can read JSON.\n", median(calls), median(bare), median(ready))
	fmt.Printf("Ratio to the first: %.2f. To the second: %.2f (%.2f–%.2f).\n", median(calls)/median(bare), median(ratios), slices.Min(ratios), slices.Max(ratios))
	if err := compare(ctx, o, []int{32}, gateway); err != nil {
		return err
	}
	return r.admin.checkBooks(ctx, name, money.Amount(gateway.successes)*price)
}

// startPython returns the median milliseconds of `python -c code`, outside any sandbox.
func startPython(ctx context.Context, interpreter, code string) (float64, error) {
	times := make([]float64, 21)
	for i := range times {
		began := time.Now()
		if err := exec.CommandContext(ctx, interpreter, "-c", code).Run(); err != nil {
			return 0, err
		}
		times[i] = 1e3 * time.Since(began).Seconds()
	}
	return median(times), nil
}
