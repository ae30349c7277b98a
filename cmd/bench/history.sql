-- Paid calls from the start of last month until now, by 300 teams with two agents and eight skills each.
-- Sizes are uneven: team-0 makes a seventh of the calls. One call in a thousand is refunded.
SET LOCAL work_mem = '256MB';
SELECT setseed(0.5);
SELECT FROM accounts ORDER BY id FOR UPDATE;

INSERT INTO teams (slug, name, created_at) SELECT 'team-' || n, 'team-' || n, now() FROM generate_series(0, 299) n ON CONFLICT DO NOTHING;
INSERT INTO accounts (team_id, kind) SELECT id, unnest(ARRAY['budget', 'revenue']) FROM teams ON CONFLICT DO NOTHING;
INSERT INTO agents (team_id, name, created_at) SELECT id, 'agent-' || n, now() FROM teams, generate_series(0, 1) n WHERE slug LIKE 'team-%';

SET LOCAL timezone = 'UTC';
CREATE TEMP TABLE since ON COMMIT DROP AS SELECT date_trunc('month', now()) - interval '1 month' AS start;

INSERT INTO cost_centres
SELECT id, start::date, 'CC-' || id % 40 FROM teams, since WHERE slug LIKE 'team-%'
UNION ALL SELECT id, start::date + 14, 'CC-' || (id + 1) % 40 FROM teams, since WHERE slug LIKE 'team-%' AND id % 5 = 0;

-- The sixteen pairs of agent and skill that each team uses.
CREATE TEMP TABLE habits ON COMMIT DROP AS
SELECT substr(t.slug, 6)::int * 16 + row_number() OVER (PARTITION BY t.id ORDER BY a.id, s.id) - 1 AS habit,
    t.id AS team_id, a.id AS agent_id, s.id AS skill_id, s.current_version_id AS version_id, s.team_id AS provider_team_id,
    (1 + s.id % 40) * 1250 AS price, b.id AS budget, r.id AS revenue
FROM teams t
CROSS JOIN LATERAL (SELECT * FROM skills WHERE team_id <> t.id AND id > 1 ORDER BY random() * sqrt(id) LIMIT 8) s
JOIN agents a ON a.team_id = t.id
JOIN accounts b ON b.team_id = t.id AND b.kind = 'budget'
JOIN accounts r ON r.team_id = s.team_id AND r.kind = 'revenue'
WHERE t.slug LIKE 'team-%';

CREATE TEMP TABLE past ON COMMIT DROP AS
SELECT n, at, (lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0') || '70008' || lpad(to_hex(n), 15, '0'))::uuid AS call_id, habits.*
FROM (
    SELECT n, start + (now() - start) * (n::float8 / (:calls + 1)) AS at, floor(300 * random() ^ 3)::int * 16 + floor(16 * random())::int AS habit
    FROM since, generate_series(1, :calls) n
) c JOIN habits USING (habit) ORDER BY n;

INSERT INTO calls (id, started_at, duration_us, team_id, agent_id, skill_id, version_id, provider_team_id, units, cost, abandoned, outcome, authorized_by)
SELECT call_id, at, 20000 + 500000 * random() ^ 4, team_id, agent_id, skill_id, version_id, provider_team_id, 1, price, false, 'succeeded', '' FROM past;

CREATE TEMP TABLE earlier ON COMMIT DROP AS SELECT coalesce(max(id), 0) AS last_id FROM ledger_entries;
INSERT INTO ledger_entries (at, month, day, kind, from_account, to_account, amount, team_id, memo)
SELECT start, start::date, start::date, 'grant', f.id, b.id, 100000 * 1000000::bigint, b.team_id, 'Benchmark'
FROM since, accounts f, accounts b WHERE f.kind = 'funding' AND b.id IN (SELECT budget FROM habits);
INSERT INTO ledger_entries (at, month, day, kind, from_account, to_account, amount, team_id, provider_team_id, agent_id, version_id, units, call_id)
SELECT at, date_trunc('month', at)::date, at::date, kind, from_account, to_account, price, team_id, provider_team_id, agent_id, version_id, 1, call_id
FROM past, LATERAL (VALUES ('charge', budget, revenue), ('refund', revenue, budget)) e (kind, from_account, to_account)
WHERE kind = 'charge' OR n % 1000 = 0;

UPDATE accounts a SET balance = a.balance + moved.balance, spent = a.spent + moved.spent
FROM (
    SELECT side.id, sum(balance) AS balance, sum(spent) AS spent
    FROM (SELECT from_account, to_account, kind, sum(amount)::bigint AS amount FROM ledger_entries, earlier WHERE id > last_id GROUP BY 1, 2, 3) flows,
    LATERAL (VALUES (from_account, -amount, greatest(cost_of(kind, amount), 0)), (to_account, amount, least(cost_of(kind, amount), 0))) side (id, balance, spent)
    GROUP BY 1
) moved WHERE moved.id = a.id;
