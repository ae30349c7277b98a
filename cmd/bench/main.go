// Command bench measures Skillyard beside a bare reverse proxy to the same upstream. It starts all
// three as processes of their own on loopback, and takes turns between them so that a noisy machine
// slows both sides alike.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

type options struct {
	binary string
	only   string
	rounds int
	round  time.Duration
	calls  int
	keep   string
	teams  int
	// upstream is the URL of an MCP echo server to use in place of our own.
	upstream string
	rival    rival
}

func main() {
	var o options
	flag.StringVar(&o.binary, "binary", "bin/skillyard", "the server to measure")
	flag.StringVar(&o.only, "only", "", "run the scenarios whose names contain this")
	flag.IntVar(&o.rounds, "rounds", 5, "rounds for each figure")
	flag.DurationVar(&o.round, "round", 2*time.Second, "length of a round")
	flag.IntVar(&o.calls, "calls", 1_000_000, "calls in the billing, dashboards and memory scenarios; growth takes ten times as many")
	flag.StringVar(&o.keep, "keep", "", "a folder in which the growth scenario leaves its database, or finds it filled")
	flag.IntVar(&o.teams, "teams", 1000, "teams that call in the scenarios with many")
	flag.StringVar(&o.upstream, "upstream", "", "`URL` of a running MCP server with an echo tool, for the MCP scenario")
	flag.StringVar(&o.rival.url, "compare", "", "`URL` of another MCP gateway in front of -upstream, to measure in the same rounds")
	flag.StringVar(&o.rival.tool, "compare-tool", "echo", "the echo tool's `name` at that gateway")
	flag.StringVar(&o.rival.token, "compare-token", "", "a bearer `token` for that gateway")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var err error
	if flag.NArg() > 0 {
		err = serveHelper(ctx, flag.Args())
	} else {
		err = run(ctx, o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) (err error) {
	var chosen []scenario
	for _, s := range scenarios {
		if strings.Contains(s.name, o.only) {
			chosen = append(chosen, s)
		}
	}
	if len(chosen) == 0 {
		return fmt.Errorf("no scenario's name contains %q", o.only)
	}
	if o.rounds < 1 || o.round <= 0 || o.teams < 1 {
		return errors.New("-rounds, -round and -teams must be more than zero")
	}
	if o.rival.url != "" && o.upstream == "" {
		return errors.New("-compare needs -upstream, the server that the other gateway calls; start one with: go run ./cmd/bench mcp-upstream 127.0.0.1:18100")
	}
	r := &rig{}
	defer func() { err = errors.Join(err, r.stop()) }()
	if err := r.start(ctx, o.binary); err != nil {
		return err
	}
	fmt.Printf("Figures are medians of %d rounds of %s.\n", o.rounds, o.round)
	for _, s := range chosen {
		fmt.Printf("\n%s\n", s.name)
		if err := s.run(ctx, r, o); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}
