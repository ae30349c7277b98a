-- +goose Up
CREATE SEQUENCE search_lesson_revision;

-- What use has taught about a skill: bounded counts of stems for each team, never a sentence.
CREATE TABLE search_lessons (
    skill_id bigint PRIMARY KEY REFERENCES skills ON DELETE CASCADE,
    lesson   jsonb NOT NULL,
    -- Rises with each change, in commit order, so that replicas can read just what is new.
    revision bigint NOT NULL
);
CREATE INDEX ON search_lessons (revision);

-- Each agent's latest successful call of a skill, for a few minutes: its search may be on another replica.
CREATE UNLOGGED TABLE search_follow_ups (
    agent_id bigint NOT NULL,
    skill_id bigint NOT NULL,
    team_id  bigint NOT NULL,
    at       timestamptz NOT NULL,
    PRIMARY KEY (agent_id, skill_id)
);

-- The keywords of searches that found nothing.
CREATE TABLE search_misses (
    topic   text NOT NULL,
    team_id bigint NOT NULL REFERENCES teams ON DELETE CASCADE,
    words   text NOT NULL,
    at      timestamptz NOT NULL,
    PRIMARY KEY (topic, team_id)
);
CREATE INDEX ON search_misses (team_id, at);

CREATE TABLE search_vectors (
    skill_id bigint NOT NULL REFERENCES skills ON DELETE CASCADE,
    version  text NOT NULL,
    -- Of the model's name and the text, since a draft's text can change.
    digest   text NOT NULL,
    -- Little-endian float32, of length one.
    vector   bytea NOT NULL,
    PRIMARY KEY (skill_id, version)
);
CREATE INDEX ON search_vectors (digest);
