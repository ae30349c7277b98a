package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
)

// compare prints a row for each target at each number of callers. Ratios are to the first target,
// taken within each round.
func compare(ctx context.Context, o options, callerCounts []int, targets ...*target) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	lines := "callers\tthrough\tcalls/s\tratio\t(range)\tp50 ms\tp99 ms\tCPU µs/call\t+ PostgreSQL\t\n"
	for _, callers := range callerCounts {
		samples, err := takeTurns(ctx, o, callers, targets)
		if err != nil {
			return err
		}
		for i, t := range targets {
			ratios := make([]float64, o.rounds)
			for round := range ratios {
				ratios[round] = samples[i][round].rate / samples[0][round].rate
			}
			m := medians(samples[i])
			lines += fmt.Sprintf("%d\t%s\t%.0f\t%.2f\t(%.2f–%.2f)\t%.2f\t%.2f\t%s\t%s\t\n", callers, t.name, m.rate,
				median(ratios), slices.Min(ratios), slices.Max(ratios), m.p50, m.p99, ifMeasured(m.cpu), ifMeasured(m.databaseCPU))
		}
	}
	if _, err := fmt.Fprint(table, lines); err != nil {
		return err
	}
	return table.Flush()
}

// takeTurns returns each target's rounds, after one shorter round to warm up.
func takeTurns(ctx context.Context, o options, callers int, targets []*target) ([][]sample, error) {
	for _, t := range targets {
		if _, err := t.load(ctx, callers, o.round/4+1); err != nil {
			return nil, err
		}
	}
	samples := make([][]sample, len(targets))
	for range o.rounds {
		for i, t := range targets {
			s, err := t.load(ctx, callers, o.round)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], s)
		}
	}
	return samples, nil
}

func medians(samples []sample) sample {
	of := func(figure func(sample) float64) float64 {
		values := make([]float64, len(samples))
		for i, s := range samples {
			values[i] = figure(s)
		}
		return median(values)
	}
	return sample{
		rate: of(func(s sample) float64 { return s.rate }),
		p50:  of(func(s sample) float64 { return s.p50 }), p99: of(func(s sample) float64 { return s.p99 }),
		cpu: of(func(s sample) float64 { return s.cpu }), databaseCPU: of(func(s sample) float64 { return s.databaseCPU }),
	}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func ifMeasured(value float64) string {
	if value <= 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f", value)
}
