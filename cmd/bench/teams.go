package main

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"

	"skillyard/internal/money"
)

// compareTeams measures a shop's skill beside others, called by one team and by many, and then checks the books.
func (r *rig) compareTeams(ctx context.Context, o options, name string, one *target, others ...*target) error {
	keys := make([]string, o.teams)
	for i := range keys {
		key, err := r.admin.addBuyer(ctx, fmt.Sprintf("%s-buyer-%d", name, i), name)
		if err != nil {
			return err
		}
		keys[i] = "Bearer " + key
	}
	many := *one
	many.name = fmt.Sprintf("%s, %d teams", one.name, o.teams)
	var turn atomic.Int64
	many.connect = func(ctx context.Context) (_ func(*http.Request), err error) {
		prepare := one.prepare
		if one.connect != nil {
			prepare, err = one.connect(ctx)
		}
		return func(request *http.Request) {
			if prepare != nil {
				prepare(request)
			}
			request.Header.Set("Authorization", keys[int(turn.Add(1))%len(keys)])
		}, err
	}
	// Long enough for every team to have called once.
	for turn.Load() < int64(len(keys)) {
		if _, err := many.load(ctx, 32, o.round/4+1); err != nil {
			return err
		}
	}
	if err := compare(ctx, o, []int{1, 32}, append(others, one, &many)...); err != nil {
		return err
	}
	calls := one.successes + many.successes
	if err := r.admin.checkSales(ctx, name, money.Amount(one.successes)*price, money.Amount(calls)*price); err != nil {
		return err
	}
	fmt.Printf("The ledger verifies, and holds exactly the %d calls that were answered.\n", calls)
	return nil
}
