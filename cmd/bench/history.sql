-- Paid calls, evenly from the start until now. Teams are uneven: team-0 makes a seventh of them.
CREATE TEMP TABLE past ON COMMIT DROP AS
SELECT n, at, (lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0') || '70008' || lpad(to_hex(n), 15, '0'))::uuid AS call_id, habits.*
FROM (
    SELECT n, start + (now() - start) * (n::float8 / (:calls + 1)) AS at, floor(300 * random() ^ 3)::int * 16 + floor(16 * random())::int AS habit
    FROM since, generate_series(1, :calls) n
) c JOIN habits USING (habit) ORDER BY n;

INSERT INTO calls (id, started_at, duration_us, team_id, agent_id, skill_id, version_id, provider_team_id, units, cost, abandoned, outcome, authorized_by)
SELECT call_id, at, 20000 + 500000 * random() ^ 4, team_id, agent_id, skill_id, version_id, provider_team_id, 1, price, false, 'succeeded', '' FROM past;
