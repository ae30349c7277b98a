-- Calls from the start until now, thicker towards now: about three in ten fall in the last 30 days. team-0 makes a seventh.
-- One in twenty-five does not succeed, and one in 100,000 is never sent. One in ten has an end user, and as many a trace id.
CREATE TEMP TABLE past ON COMMIT DROP AS
SELECT n, at, (lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0') || '70008' || lpad(to_hex(n), 15, '0'))::uuid AS call_id,
    team_id, agent_id, skill_id, version_id, provider_team_id, budget, revenue, outcome, CASE WHEN outcome = 'succeeded' THEN price ELSE 0 END AS price
FROM (
    SELECT n, now() - (now() - start) * (1 - n::float8 / (:calls + 1)) ^ 2 AS at, random() AS draw,
        floor(300 * random() ^ 3)::int * 16 + floor(16 * random())::int AS habit
    FROM since, (SELECT generate_series(1, :calls) AS n) numbers
) c JOIN habits USING (habit),
LATERAL (SELECT CASE WHEN draw < 0.00001 THEN 'not_sent' WHEN draw < 0.005 THEN 'failed' WHEN draw < 0.015 THEN 'rejected'
    WHEN draw < 0.03 THEN 'refused' WHEN draw < 0.04 THEN 'cached' ELSE 'succeeded' END) o (outcome)
ORDER BY n;

INSERT INTO calls (id, started_at, duration_us, team_id, agent_id, skill_id, version_id, provider_team_id, units, cost, abandoned, outcome,
    authorized_by, trace_id, end_user, error, trace)
SELECT call_id, at, 20000 + 500000 * random() ^ 4, team_id, agent_id, skill_id, version_id, provider_team_id, 1, price, false, outcome, 'subscription:1',
    CASE WHEN n % 10 = 1 THEN md5((n / 50)::text) END, CASE WHEN n % 10 = 2 THEN decode(md5((n % 99991)::text), 'hex') END,
    CASE WHEN code <> '' THEN jsonb_build_object('code', code, 'message', 'Made up for the benchmark.') END,
    '{"in":{"h":"0123456789abcdef","n":47,"p":"How long does one paid call take?"},"out":{"h":"0123456789abcdef","n":47,"p":"How long does one paid call take?"},"held":900000,"tries":[{"at":1000000,"took":20000000}]}'
FROM past, LATERAL (SELECT CASE outcome WHEN 'rejected' THEN 'INVALID_INPUT' WHEN 'refused' THEN 'NO_MATCH' WHEN 'failed' THEN 'SKILL_FAILED'
    WHEN 'not_sent' THEN 'UNAVAILABLE' ELSE '' END) e (code);

-- Every team subscribes to what it calls, and team-0 has an agent that has called nothing.
INSERT INTO subscriptions
OVERRIDING SYSTEM VALUE
SELECT (jsonb_populate_record(model, jsonb_build_object('id', nextval(pg_get_serial_sequence('subscriptions', 'id')), 'team_id', h.team_id, 'skill_id', h.skill_id))).*
FROM subscriptions model, (SELECT DISTINCT team_id, skill_id FROM habits) h;
INSERT INTO agents (team_id, name, created_at) SELECT id, 'idle', now() FROM teams WHERE slug = 'team-0';
