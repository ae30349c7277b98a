package ledger

import (
	"fmt"

	"skillyard/internal/db"
	"skillyard/internal/money"
)

// maxProblems bounds what each check reports.
const maxProblems = 100

// Verify recomputes every running total and statement from the entries and holds, matches charges
// to calls and refunds to charges, and describes what differs. It takes no lock, and each check
// sees one moment, so calls and closes may go on meanwhile.
func Verify(tx db.Tx) ([]string, error) {
	problems := []string{}
	for _, check := range []func(db.Tx) ([]string, error){
		compare(accountTotals), compare(capTotals), compare(monthTotals), compare(dayTotals), compare(statementTotals),
		verifyStatements, find(missingStatements), find(strayEntries), find(unmatchedCalls), find(unmatchedRefunds),
	} {
		found, err := check(tx)
		if err != nil {
			return nil, err
		}
		problems = append(problems, found...)
	}
	return problems, nil
}

// compare runs a query of team_id, subject, figure, stored and computed. A subject has %s for its team.
func compare(totals string) func(db.Tx) ([]string, error) {
	return func(tx db.Tx) (problems []string, err error) {
		var wrong []struct {
			Subject, Figure  string
			Stored, Computed int64
		}
		err = tx.Raw(`
			SELECT replace(subject, '%s', coalesce((SELECT slug FROM teams WHERE id = team_id), team_id::text, '')) AS subject, figure,
				coalesce(stored, 0)::bigint AS stored, coalesce(computed, 0)::bigint AS computed
			FROM (`+totals+`) totals WHERE coalesce(stored, 0) <> coalesce(computed, 0) ORDER BY 1, 2 LIMIT ?`, maxProblems).Scan(&wrong).Error
		for _, w := range wrong {
			var stored, computed any = money.Amount(w.Stored), money.Amount(w.Computed)
			if w.Figure == "calls" || w.Figure == "units" {
				stored, computed = w.Stored, w.Computed
			}
			problems = append(problems, fmt.Sprintf("%s shows %s %v, but its entries and holds make %v.", w.Subject, w.Figure, stored, computed))
		}
		return problems, err
	}
}

// find runs a query of sentences.
func find(sentences string) func(db.Tx) ([]string, error) {
	return func(tx db.Tx) (problems []string, err error) {
		err = tx.Raw(sentences+` LIMIT ?`, maxProblems).Scan(&problems).Error
		return problems, err
	}
}

const strayEntries = `
	SELECT 'Entry ' || e.id || CASE WHEN misdated THEN ' is dated outside its month.'
		ELSE ' does not run between the accounts that its kind and teams call for.' END
	FROM ledger_entries e
	LEFT JOIN accounts f ON f.id = e.from_account
	LEFT JOIN accounts t ON t.id = e.to_account,
	LATERAL (SELECT e.day - extract(day FROM e.day)::int + 1 <> e.month AS misdated) dated
	WHERE misdated OR CASE
		WHEN e.kind IN ('grant', 'allowance', 'credit') THEN f.kind = 'funding' AND t.kind = 'budget' AND t.team_id = e.team_id
		WHEN e.kind IN ('expiry', 'debit') THEN f.kind = 'budget' AND f.team_id = e.team_id AND t.kind = 'funding'
		WHEN e.kind = 'charge' THEN f.kind = 'budget' AND f.team_id = e.team_id AND t.kind = 'revenue' AND t.team_id = e.provider_team_id
		WHEN e.kind = 'refund' THEN f.kind = 'revenue' AND f.team_id = e.provider_team_id AND t.kind = 'budget' AND t.team_id = e.team_id
	END IS NOT TRUE ORDER BY 1`

// Records may be deleted by age, so a charge needs none if it is older than all that are left, or than what retention keeps.
const unmatchedCalls = `
	SELECT CASE
		WHEN e.id IS NULL THEN 'Call ' || c.id || ' has a cost in its record, but no charge.'
		WHEN c.id IS NULL THEN 'Entry ' || e.id || ' charges for call ' || coalesce(e.call_id::text, 'none') || ', which has no record.'
		ELSE 'Entry ' || e.id || ' differs in amount or team from the record of call ' || c.id || '.' END
	FROM (SELECT id, call_id, amount, team_id FROM ledger_entries WHERE kind = 'charge') e
	FULL JOIN calls c ON c.id = e.call_id
	WHERE CASE
		WHEN e.id IS NULL THEN c.cost <> 0
		WHEN c.id IS NULL THEN e.call_id IS NULL OR e.call_id > (SELECT id FROM calls ORDER BY id LIMIT 1)
			AND e.call_id >= (SELECT lowest_call_id(coalesce(kept_from, 'epoch')) FROM call_retention)
		ELSE (e.amount, e.team_id) <> (c.cost, c.team_id) END
	ORDER BY 1`

const unmatchedRefunds = `
	SELECT 'Entry ' || r.id || CASE WHEN c.id IS NULL THEN ' refunds a call that was never charged.'
		ELSE ' differs in amount, parties or month from entry ' || c.id || ', the charge that it refunds.' END
	FROM ledger_entries r LEFT JOIN ledger_entries c ON c.call_id = r.call_id AND c.kind = 'charge'
	WHERE r.kind = 'refund' AND (r.amount, r.team_id, r.provider_team_id, r.version_id, r.agent_id, r.subscription_id, coalesce(r.corrects_month, r.month))
		IS DISTINCT FROM (c.amount, c.team_id, c.provider_team_id, c.version_id, c.agent_id, c.subscription_id, c.month)
	ORDER BY 1`
