-- +goose Up
CREATE TABLE packs (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team_id     bigint NOT NULL REFERENCES teams,
    name        text NOT NULL,
    description text NOT NULL,
    created_at  timestamptz NOT NULL
);
CREATE UNIQUE INDEX ON packs (team_id, lower(name));

CREATE TABLE pack_skills (
    pack_id  bigint NOT NULL REFERENCES packs ON DELETE CASCADE,
    skill_id bigint NOT NULL REFERENCES skills ON DELETE CASCADE,
    PRIMARY KEY (pack_id, skill_id)
);

-- An agent named here calls only what it is given. The row outlives the last thing given.
CREATE TABLE agent_limits (
    agent_id bigint PRIMARY KEY REFERENCES agents
);

CREATE TABLE agent_limit_items (
    agent_id bigint NOT NULL REFERENCES agent_limits ON DELETE CASCADE,
    pack_id  bigint REFERENCES packs ON DELETE CASCADE,
    skill_id bigint REFERENCES skills ON DELETE CASCADE,
    category text,
    CHECK (num_nonnulls(pack_id, skill_id, category) = 1)
);
CREATE INDEX ON agent_limit_items (agent_id);
CREATE INDEX ON agent_limit_items (pack_id);

-- Percentages that decide between skills that match a task about equally.
CREATE TABLE selection_weights (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    match    integer NOT NULL,
    health   integer NOT NULL,
    priority integer NOT NULL,
    CHECK (least(match, health, priority) >= 0 AND match + health + priority = 100)
);
INSERT INTO selection_weights (match, health, priority) VALUES (40, 35, 25);
