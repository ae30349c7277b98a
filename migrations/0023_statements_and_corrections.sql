-- +goose Up
-- Finance's three days run from drafted_at, however late the month was drafted.
CREATE TABLE month_drafts (
    month      date PRIMARY KEY,
    drafted_at timestamptz NOT NULL
);

-- One row is a whole statement, so not even a line can be added to it. Names are as they were.
CREATE TABLE statements (
    number      bigint PRIMARY KEY CHECK (number > 0),
    month       date NOT NULL,
    team_id     bigint NOT NULL REFERENCES teams,
    team        text NOT NULL,
    team_name   text NOT NULL,
    cost_centre text NOT NULL,
    closed_at   timestamptz NOT NULL,
    closed_by   text NOT NULL,
    -- The balances, totals and lines, exact and rounded, as one list.
    figures     jsonb NOT NULL,
    UNIQUE (team_id, month)
);
CREATE INDEX ON statements (month);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON statements
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- What finance asked for. The money is in ledger_entries.
CREATE TABLE corrections (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind        text NOT NULL,
    reason      text NOT NULL,
    user_id     bigint NOT NULL,
    user_name   text NOT NULL,
    created_at  timestamptz NOT NULL,
    request_key text UNIQUE,
    -- A digest of the request, to tell a repeat from another use of its key.
    fingerprint text NOT NULL,
    call_id     uuid,
    skill_id    bigint NOT NULL,
    since       timestamptz,
    until       timestamptz,
    -- Where its first entry landed, and the closed month that it names: each such as 2026-11, or empty.
    month       text NOT NULL,
    corrects    text NOT NULL,
    -- A span is refunded in batches: next_call is where the next begins, and null once all is done.
    next_call   uuid
);
CREATE INDEX ON corrections (id) WHERE next_call IS NOT NULL;

-- What a correction has added to each team's costs. Zero stands for no provider.
CREATE TABLE correction_shares (
    correction_id    bigint NOT NULL REFERENCES corrections,
    team_id          bigint NOT NULL,
    provider_team_id bigint NOT NULL,
    calls            bigint NOT NULL,
    cost             bigint NOT NULL,
    PRIMARY KEY (correction_id, team_id, provider_team_id)
);

CREATE TABLE ledger_checks (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    checked_at timestamptz NOT NULL,
    checked_by text NOT NULL,
    problems   jsonb NOT NULL
);
