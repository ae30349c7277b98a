-- +goose Up
-- The jobs that one replica runs for all. River makes the queue's own tables.
CREATE TABLE job_runs (
    name       text PRIMARY KEY,
    due_at     timestamptz NOT NULL,
    started_at timestamptz NOT NULL,
    ended_at   timestamptz NOT NULL,
    -- In a row: a run that succeeds clears both.
    failures   integer NOT NULL,
    error      text NOT NULL
);

-- Files that the server made, to be downloaded or attached to mail.
CREATE TABLE stored_files (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name         text NOT NULL,
    content_type text NOT NULL,
    content      bytea NOT NULL,
    created_at   timestamptz NOT NULL
);
