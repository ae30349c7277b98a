-- +goose Up
CREATE TABLE ledger_settings (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    currency text NOT NULL DEFAULT 'USD',
    zone     text NOT NULL DEFAULT 'UTC'
);
INSERT INTO ledger_settings DEFAULT VALUES;

-- Amounts are millionths of the currency unit. The totals here can be recomputed from entries and
-- holds. No index covers them and pages are left roomy, so that an update stays on its page.
CREATE TABLE accounts (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team_id bigint REFERENCES teams,
    kind    text NOT NULL,
    balance bigint NOT NULL DEFAULT 0,
    held    bigint NOT NULL DEFAULT 0,
    spent   bigint NOT NULL DEFAULT 0,
    UNIQUE (team_id, kind),
    CONSTRAINT never_overdrawn CHECK (held >= 0 AND (balance >= held OR team_id IS NULL))
) WITH (fillfactor = 20);
INSERT INTO accounts (kind) VALUES ('funding');

-- One row is both sides of a transfer, so it cannot fail to sum to zero. It says all that a bill
-- needs, because it outlives the call's record.
CREATE TABLE ledger_entries (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at               timestamptz NOT NULL,
    from_account     bigint NOT NULL,
    to_account       bigint NOT NULL,
    amount           bigint NOT NULL,
    -- The team whose budget moved, and the team whose revenue did.
    team_id          bigint NOT NULL,
    provider_team_id bigint,
    agent_id         bigint,
    user_id          bigint,
    version_id       bigint,
    units            bigint NOT NULL DEFAULT 0,
    -- Both in the billing zone. A month is named by its first day.
    month            date NOT NULL,
    day              date NOT NULL,
    call_id          uuid,
    kind             text NOT NULL,
    memo             text NOT NULL DEFAULT '',
    request_key      text,
    CONSTRAINT is_a_transfer CHECK (amount > 0 AND from_account <> to_account),
    UNIQUE (call_id, kind)
);
CREATE INDEX ON ledger_entries (month, team_id, id);
CREATE INDEX ON ledger_entries (month, provider_team_id, id);
CREATE UNIQUE INDEX ON ledger_entries (team_id, request_key) WHERE request_key IS NOT NULL;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_entries
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- A row for each running call that is paid or keyed; zero stands for no agent, user or version.
-- Vacuum may not shrink the table, since that takes a lock that would stall every call.
CREATE TABLE holds (
    call_id          uuid PRIMARY KEY,
    team_id          bigint NOT NULL,
    agent_id         bigint NOT NULL,
    user_id          bigint NOT NULL,
    skill_id         bigint NOT NULL,
    version_id       bigint NOT NULL,
    provider_team_id bigint NOT NULL,
    amount           bigint NOT NULL,
    started_at       timestamptz NOT NULL,
    expires_at       timestamptz NOT NULL
) WITH (vacuum_truncate = false);
