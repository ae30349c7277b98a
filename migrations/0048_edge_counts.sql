-- +goose Up
-- The calls that one run of `skillyard edge` made to one version in one day (UTC, by the device's clock).
CREATE TABLE edge_counts (
    team_id     bigint NOT NULL REFERENCES teams,
    run         uuid NOT NULL,
    day         date NOT NULL,
    version_id  bigint NOT NULL REFERENCES skill_versions,
    agent_id    bigint NOT NULL REFERENCES agents,
    calls       bigint NOT NULL,
    refused     bigint NOT NULL,
    errors      bigint NOT NULL,
    reported_at timestamptz NOT NULL,
    PRIMARY KEY (team_id, day, version_id, run)
) WITH (fillfactor = 70);
CREATE INDEX ON edge_counts (version_id);
