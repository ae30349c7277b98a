-- +goose Up
-- The general ledger's accounts that the journal posts to.
CREATE TABLE journal_accounts (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    expense     text NOT NULL DEFAULT 'skill-costs',
    revenue     text NOT NULL DEFAULT 'skill-revenue',
    adjustments text NOT NULL DEFAULT 'skill-adjustments'
);
INSERT INTO journal_accounts DEFAULT VALUES;

-- Exports to make after each close. No team_id stands for every team.
CREATE TABLE export_schedules (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    format     text NOT NULL,
    group_by   text NOT NULL,
    team_id    bigint REFERENCES teams,
    recipients jsonb NOT NULL,
    created_at timestamptz NOT NULL
);

-- What a schedule made of a month: a file, or the reason for none. It outlives its schedule.
CREATE TABLE scheduled_exports (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    schedule_id bigint REFERENCES export_schedules ON DELETE SET NULL,
    month       date NOT NULL,
    name        text NOT NULL,
    file_id     bigint REFERENCES stored_files,
    bytes       bigint NOT NULL,
    problem     text NOT NULL,
    created_at  timestamptz NOT NULL,
    UNIQUE (schedule_id, month)
);
