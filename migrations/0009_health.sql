-- +goose Up
CREATE TABLE breaker_events (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    skill_id   bigint NOT NULL REFERENCES skills,
    version_id bigint NOT NULL REFERENCES skill_versions,
    at         timestamptz NOT NULL,
    stage      text NOT NULL,
    reason     text NOT NULL
);
CREATE INDEX ON breaker_events (skill_id, id);
