-- +goose Up
ALTER TABLE skill_versions
    ADD shadow      boolean NOT NULL DEFAULT false,
    -- True if it is deprecated only because a later major is live.
    ADD sunset      boolean NOT NULL DEFAULT false,
    -- The days that it gives the majors below it. Zero means the usual.
    ADD sunset_days integer NOT NULL DEFAULT 0;
CREATE INDEX ON skill_versions (skill_id) WHERE rollout = 'canary';
CREATE INDEX ON release_events (version_id, id);
CREATE INDEX ON breaker_events (version_id, at) WHERE stage = 'open';

-- How a version in shadow compared with the one that answered. No input or output is kept.
CREATE TABLE shadow_runs (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    version_id  bigint NOT NULL REFERENCES skill_versions,
    call_id     uuid NOT NULL,
    at          timestamptz NOT NULL,
    finding     text NOT NULL,
    detail      text NOT NULL,
    -- In nanoseconds.
    took        bigint NOT NULL,
    answer_took bigint NOT NULL
);
CREATE INDEX ON shadow_runs (version_id, id);
