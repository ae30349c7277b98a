-- Funds the teams, and charges for the calls in past. One in a thousand is refunded.
CREATE TEMP TABLE earlier ON COMMIT DROP AS SELECT coalesce(max(id), 0) AS last_id FROM ledger_entries;
INSERT INTO ledger_entries (at, month, day, kind, from_account, to_account, amount, team_id, memo)
SELECT start, start::date, start::date, 'grant', f.id, b.id, 1000000 * 1000000::bigint, b.team_id, 'Benchmark'
FROM since, accounts f, accounts b WHERE f.kind = 'funding' AND b.id IN (SELECT budget FROM habits);
INSERT INTO ledger_entries (at, month, day, kind, from_account, to_account, amount, team_id, provider_team_id, agent_id, version_id, units, call_id)
SELECT at, date_trunc('month', at)::date, at::date, kind, from_account, to_account, price, team_id, provider_team_id, agent_id, version_id, 1, call_id
FROM past, LATERAL (VALUES ('charge', budget, revenue), ('refund', revenue, budget)) e (kind, from_account, to_account)
WHERE price > 0 AND (kind = 'charge' OR n % 1000 = 0);

UPDATE accounts a SET balance = a.balance + moved.balance, spent = a.spent + moved.spent
FROM (
    SELECT side.id, sum(balance) AS balance, sum(spent) AS spent
    FROM (SELECT from_account, to_account, kind, sum(amount)::bigint AS amount FROM ledger_entries, earlier WHERE id > last_id GROUP BY 1, 2, 3) flows,
    LATERAL (VALUES (from_account, -amount, greatest(cost_of(kind, amount), 0)), (to_account, amount, least(cost_of(kind, amount), 0))) side (id, balance, spent)
    GROUP BY 1
) moved WHERE moved.id = a.id;
