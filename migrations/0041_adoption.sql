-- +goose Up
-- A tool that a team's agents run themselves.
CREATE TABLE outside_tools (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team_id  bigint NOT NULL REFERENCES teams,
    -- The name's letters and digits in lower case: what makes two teams' tools the same.
    name_key text NOT NULL,
    name     text NOT NULL,
    -- The skill that replaces it.
    skill_id bigint REFERENCES skills,
    last_at  timestamptz NOT NULL,
    UNIQUE (team_id, name_key)
);
CREATE INDEX ON outside_tools (name_key);

-- What a tool's uses came to in one day (UTC). latency has the buckets of measures.latency.
CREATE TABLE outside_days (
    tool_id bigint NOT NULL REFERENCES outside_tools ON DELETE CASCADE,
    at      timestamptz NOT NULL,
    calls   bigint NOT NULL,
    errors  bigint NOT NULL,
    latency jsonb NOT NULL,
    PRIMARY KEY (tool_id, at)
) WITH (fillfactor = 70);

-- The batches that have been counted.
CREATE TABLE outside_batches (
    team_id  bigint NOT NULL,
    reporter text NOT NULL,
    batch_id text NOT NULL,
    digest   bytea NOT NULL,
    at       timestamptz NOT NULL,
    PRIMARY KEY (team_id, reporter, batch_id)
);
CREATE INDEX ON outside_batches (at);

-- When a skill first had both a version and, if it needed one, a curator's approval.
ALTER TABLE skills ADD listed_at timestamptz;

UPDATE skills s SET listed_at = greatest(v.first_at, approval.first_at)
FROM (SELECT skill_id, min(created_at) AS first_at FROM skill_versions WHERE status NOT IN ('draft', 'discarded') GROUP BY 1) v
JOIN skills named ON named.id = v.skill_id
LEFT JOIN (SELECT target, min(at) AS first_at FROM audit_entries
    WHERE action = 'skill.curate' AND after->>'verdict' = 'approved' GROUP BY 1) approval ON approval.target = named.name
WHERE s.id = v.skill_id AND s.curation = 'approved';
