-- Calls to every skill over 30 days, thicker towards now: a third fall in the last day, and a tenth in the last hour.
-- Half are spread evenly over the skills, and the first skill takes a twelfth of all. One skill in a hundred, and the
-- first, fails a third of its calls in the last two hours. Times are log-normal.
SET LOCAL work_mem = '256MB';
SELECT setseed(0.5);

CREATE TEMP TABLE shelf ON COMMIT DROP AS
SELECT row_number() OVER (ORDER BY id) - 1 AS place, id AS skill_id, current_version_id AS version_id, team_id AS provider_team_id FROM skills;
CREATE TEMP TABLE buyers ON COMMIT DROP AS SELECT row_number() OVER (ORDER BY id) - 1 AS buyer, id AS team_id FROM teams WHERE slug LIKE 'team-%';

-- team-0 depends on every skill that is not its own.
INSERT INTO subscriptions
OVERRIDING SYSTEM VALUE
SELECT (jsonb_populate_record(model, jsonb_build_object('id', nextval(pg_get_serial_sequence('subscriptions', 'id')), 'team_id', t.id, 'skill_id', shelf.skill_id))).*
FROM subscriptions model, teams t, shelf WHERE t.slug = 'team-0' AND provider_team_id <> t.id;

INSERT INTO calls (id, started_at, duration_us, team_id, skill_id, version_id, provider_team_id, units, cost, abandoned, outcome, authorized_by, error, trace)
SELECT (lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0') || '70008' || lpad(to_hex(n), 15, '0'))::uuid, at,
    (2000 + 300 * (place % 200)) * exp(spread), team_id, skill_id, version_id, provider_team_id, 0, 0, false, outcome, '',
    CASE WHEN code <> '' THEN jsonb_build_object('code', code, 'message', 'Made up for the benchmark.') END,
    CASE WHEN code <> '' THEN format('{"in":{"h":"%s","n":40,"p":"%s"},"tries":[{"at":900,"took":20000,"code":"%s"}],"log":"%s"}',
        left(md5((n % 50)::text), 16), repeat('input ', 20), code, repeat('log ', 50)) END
FROM (
    SELECT n, now() - interval '30 days' * (1 - n::float8 / (:calls + 1)) ^ 3 AS at, random() AS draw, floor(100 * random() ^ 2) AS buyer,
        floor(:skills * random() ^ (1 + 3 * (n % 2)))::bigint AS place, sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()) AS spread
    FROM generate_series(1, :calls) n
) c JOIN shelf USING (place) JOIN buyers USING (buyer),
LATERAL (SELECT CASE WHEN draw < 0.01 THEN 'rejected' WHEN draw < 0.03 THEN 'refused'
    WHEN draw < 0.035 OR draw < 0.36 AND place % 100 = 0 AND at > now() - interval '2 hours' THEN 'failed' ELSE 'succeeded' END) o (outcome),
LATERAL (SELECT CASE outcome WHEN 'rejected' THEN 'INVALID_INPUT' WHEN 'refused' THEN 'NO_MATCH' WHEN 'failed' THEN 'SKILL_FAILED' ELSE '' END) e (code)
ORDER BY n;
