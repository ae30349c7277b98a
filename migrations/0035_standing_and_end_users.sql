-- +goose Up
ALTER TABLE users ADD COLUMN deactivated_at timestamptz;
ALTER TABLE teams ADD COLUMN archived_at timestamptz;

-- What a call's record says for good of the person it was made for. Payloads, in trace and error, can be erased.
ALTER TABLE calls
    -- A hash of the user_id that came with the call.
    ADD COLUMN end_user   bytea,
    ADD COLUMN purpose    text,
    ADD COLUMN consent_id text;
