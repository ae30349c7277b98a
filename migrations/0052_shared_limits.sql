-- +goose Up
-- Replicas decide in memory, and reconcile through these tables in the background. Times that they
-- compute with are Unix microseconds; changed_at is the database's, and says what each has yet to read.
CREATE TABLE rate_buckets (
    team_id     bigint NOT NULL,
    skill_id    bigint NOT NULL,
    calls       bigint NOT NULL,
    per_seconds bigint NOT NULL,
    burst       bigint NOT NULL,
    full_at     bigint NOT NULL,
    changed_at  timestamptz NOT NULL,
    PRIMARY KEY (team_id, skill_id, calls, per_seconds, burst)
);
CREATE INDEX ON rate_buckets (changed_at);

CREATE TABLE breaker_turns (
    version_id    bigint NOT NULL,
    digest        text NOT NULL,
    open          boolean NOT NULL,
    turned_at     bigint NOT NULL,
    reset_sec     bigint NOT NULL,
    failing_since bigint NOT NULL,
    changed_at    timestamptz NOT NULL,
    PRIMARY KEY (version_id, digest)
);
CREATE INDEX ON breaker_turns (changed_at);
