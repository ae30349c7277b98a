-- +goose Up
-- Written for every call, so it has no foreign keys and few indexes. Ids sort by starting time.
CREATE TABLE calls (
    id               uuid PRIMARY KEY,
    started_at       timestamptz NOT NULL,
    duration_us      bigint NOT NULL,
    team_id          bigint NOT NULL,
    agent_id         bigint,
    user_id          bigint,
    skill_id         bigint NOT NULL,
    version_id       bigint,
    provider_team_id bigint NOT NULL,
    units            bigint NOT NULL,
    cost             bigint NOT NULL,
    -- Written by the sweep, for a call whose server never reported back.
    abandoned        boolean NOT NULL,
    outcome          text NOT NULL,
    authorized_by    text NOT NULL,
    -- Null when it is the id's hex digits.
    trace_id         text,
    error            jsonb,
    -- JSON, kept as text so that writing it parses nothing.
    trace            text
);
CREATE INDEX ON calls (team_id, id);
CREATE INDEX ON calls (skill_id, id);
CREATE INDEX ON calls (trace_id) WHERE trace_id IS NOT NULL;

CREATE TABLE idempotency_keys (
    team_id     bigint NOT NULL,
    hash        bytea NOT NULL,
    fingerprint bytea NOT NULL,
    call_id     uuid NOT NULL,
    version_id  bigint NOT NULL,
    started_at  timestamptz NOT NULL,
    deadline    timestamptz NOT NULL,
    expires_at  timestamptz NOT NULL,
    PRIMARY KEY (team_id, hash)
);
CREATE INDEX ON idempotency_keys (expires_at);

CREATE TABLE call_results (
    call_id    uuid PRIMARY KEY,
    team_id    bigint NOT NULL,
    expires_at timestamptz NOT NULL,
    sealed     bytea NOT NULL
);
-- Ciphertext does not compress.
ALTER TABLE call_results ALTER sealed SET STORAGE EXTERNAL;
CREATE INDEX ON call_results (expires_at);
