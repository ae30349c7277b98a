-- +goose Up
-- A run is a call to a workflow, and has that call's id. It outlasts the call's row in open_calls.
CREATE TABLE workflow_runs (
    id               uuid PRIMARY KEY,
    team_id          bigint NOT NULL,
    agent_id         bigint NOT NULL,
    user_id          bigint NOT NULL,
    skill_id         bigint NOT NULL,
    version_id       bigint NOT NULL,
    provider_team_id bigint NOT NULL,
    state            text NOT NULL,
    code             text NOT NULL,
    started_at       timestamptz NOT NULL,
    ended_at         timestamptz
);
CREATE INDEX ON workflow_runs (team_id, id);
CREATE INDEX ON workflow_runs (skill_id, id);
CREATE INDEX ON workflow_runs (state, id);
CREATE INDEX ON workflow_runs (ended_at);

CREATE TABLE workflow_steps (
    run_id     uuid NOT NULL REFERENCES workflow_runs ON DELETE CASCADE,
    position   integer NOT NULL,
    name       text NOT NULL,
    skill      text NOT NULL,
    version    text NOT NULL,
    idempotent boolean NOT NULL,
    role       text NOT NULL,
    state      text NOT NULL,
    tries      integer NOT NULL,
    -- The idempotency key of the latest try, committed before it is sent.
    key        text NOT NULL,
    call_id    uuid,
    cost       bigint NOT NULL,
    code       text NOT NULL,
    decided_by text NOT NULL,
    reason     text NOT NULL,
    started_at timestamptz,
    ended_at   timestamptz,
    -- The result, the question or the error. Null once the run has ended.
    sealed     bytea,
    PRIMARY KEY (run_id, position)
);
ALTER TABLE workflow_steps ALTER sealed SET STORAGE EXTERNAL;
CREATE INDEX ON workflow_steps (role, run_id) WHERE role <> '';
