package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"skillyard/internal/money"
)

const (
	nestedPerCall = 10
	repeaterCode  = `from skillyard import execute_skill
def execute(input_data):
    for _ in range(input_data["times"]):
        execute_skill("%s", {"message": input_data["message"]})
    return {"message": input_data["message"]}
`
)

// nestedCalls finds what one more nested call costs its parent, and takes from that the child's own
// run: the same request to the same upstream, with no gateway.
func nestedCalls(ctx context.Context, r *rig, o options) error {
	const child = "nested-child"
	direct, err := r.shop(ctx, child, r.upstream.url, "")
	if err != nil {
		return err
	}
	bare := &target{name: "upstream", process: r.upstream, body: message, want: []string{message}}
	// A team's calls to its own skills are free, so the first parent needs no hold for its children.
	var paidCalls int
	for _, owner := range []struct{ team, terms string }{{child + "-seller", "free"}, {child + "-buyer", "paid"}} {
		name := "nested-" + owner.terms
		var agent struct{ Key string }
		err := errors.Join(
			r.admin.publish(ctx, owner.team, fmt.Sprintf(echoManifest, name)+"dependencies: ["+child+"]\n", fmt.Sprintf(repeaterCode, child)),
			r.admin.post(ctx, "/teams/"+owner.team+"/agents", map[string]string{"name": name}, &agent))
		if err != nil {
			return err
		}
		parent := func(times int) *target {
			return &target{
				name: name, process: r.server, path: "/api/v1/skills/" + name + "/invoke", token: agent.Key,
				body: fmt.Sprintf(`{"input":{"times":%d,%s}`, times, message[1:]), want: []string{`"status":"success"`, message},
			}
		}
		alone, calling := parent(0), parent(nestedPerCall)
		var each, added, beyondDirect []float64
		for round := range o.rounds + 1 {
			p50 := map[*target]float64{}
			for _, t := range []*target{alone, calling, bare, direct} {
				s, err := t.load(ctx, 1, o.round/2+1)
				if err != nil {
					return err
				}
				p50[t] = s.p50
			}
			if one := (p50[calling] - p50[alone]) / nestedPerCall; round > 0 { // The first warms up.
				each, added, beyondDirect = append(each, one), append(added, one-p50[bare]), append(beyondDirect, one-p50[direct])
			}
		}
		fmt.Printf("A %s nested call takes its Python parent %.2f ms: %.2f ms (%.2f–%.2f) beyond the skill's own run, and %+.2f ms beside a paid REST call.\n",
			owner.terms, median(each), median(added), slices.Min(added), slices.Max(added), median(beyondDirect))
		if owner.terms == "paid" {
			paidCalls = calling.successes * nestedPerCall
		}
	}
	return r.admin.checkBooks(ctx, child, money.Amount(direct.successes+paidCalls)*price)
}
