package ledger

import (
	"time"

	"skillyard/internal/clock"
	"skillyard/internal/db"
)

// Desk is the part of the ledger that one transaction has locked for anything but calls, which use
// a Book. Those teams' calls wait until the transaction ends, so keep it short.
type Desk struct {
	Settings
	Months
	// Now was read under the lock.
	Now time.Time

	tx       db.Tx
	accounts map[accountKey]*account
}

// Lock locks the funding account and those teams' accounts. If the month is over, it turns it first.
// A transaction that needs several teams must name them at once, or else use LockAll.
func Lock(tx db.Tx, clk clock.Clock, teamIDs ...int64) (*Desk, error) {
	return lock(tx, clk, func(d *Desk) error { return d.lockWhere("team_id IN ?", teamIDs) })
}

// LockAll is Lock for every team.
func LockAll(tx db.Tx, clk clock.Clock) (*Desk, error) { return lock(tx, clk, (*Desk).lockAll) }

func lock(tx db.Tx, clk clock.Clock, lockTeams func(*Desk) error) (d *Desk, err error) {
	d = &Desk{tx: tx, accounts: map[accountKey]*account{}}
	if err = limitIdling(tx); err != nil {
		return nil, err
	}
	// The funding account is the first of all, so whoever holds it may go on to lock any others.
	if err = d.lockWhere("team_id IS NULL"); err != nil {
		return nil, err
	}
	if d.Settings, d.Months, err = scanState(tx.Raw(selectState).Row()); err != nil {
		return nil, err
	}
	if d.Now = clk.Now().UTC().Truncate(time.Microsecond); d.Open.Before(d.Month(d.Now)) {
		if err = d.lockAll(); err != nil {
			return nil, err
		}
		return d, d.turn()
	}
	return d, lockTeams(d)
}

// limitIdling frees the accounts if this server freezes with them locked. Every replica's calls would wait for it.
func limitIdling(tx db.Tx) error {
	return tx.Exec("SET LOCAL idle_in_transaction_session_timeout = '10s'").Error
}

func (d *Desk) lockAll() error { return d.lockWhere("team_id IS NOT NULL") }

func (d *Desk) lockWhere(condition string, args ...any) error {
	var locked []*account
	err := d.tx.Raw(`SELECT id, team_id, kind, balance, held, spent, credit_limit FROM accounts
		WHERE `+condition+` ORDER BY id FOR NO KEY UPDATE`, args...).Scan(&locked).Error
	for _, a := range locked {
		d.accounts[accountKey{a.TeamID, a.Kind}] = a
	}
	return err
}
