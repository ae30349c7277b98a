-- 300 teams with two agents and eight skills each, from the start of an earlier month.
SET LOCAL work_mem = '256MB';
SELECT setseed(0.5);
SELECT FROM accounts ORDER BY id FOR UPDATE;

INSERT INTO teams (slug, name, created_at) SELECT 'team-' || n, 'team-' || n, now() FROM generate_series(0, 299) n ON CONFLICT DO NOTHING;
INSERT INTO accounts (team_id, kind) SELECT id, unnest(ARRAY['budget', 'revenue']) FROM teams ON CONFLICT DO NOTHING;
INSERT INTO agents (team_id, name, created_at) SELECT id, 'agent-' || n, now() FROM teams, generate_series(0, 1) n WHERE slug LIKE 'team-%';

SET LOCAL timezone = 'UTC';
CREATE TEMP TABLE since ON COMMIT DROP AS SELECT date_trunc('month', now()) - interval ':months months' AS start;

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
