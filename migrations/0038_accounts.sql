-- +goose Up
ALTER TABLE credentials
    -- The person who made a key or a token. Zero is the server, or for a key a time before this was kept.
    ADD COLUMN created_by   bigint NOT NULL DEFAULT 0,
    ADD COLUMN browser      text NOT NULL DEFAULT '',
    ADD COLUMN address      text NOT NULL DEFAULT '',
    ADD COLUMN last_used_at timestamptz,
    -- When a rotation gave the agent a newer key.
    ADD COLUMN replaced_at  timestamptz,
    ADD COLUMN warned_at    timestamptz;

-- Skills that a deactivated person left behind, until someone takes them over.
CREATE TABLE skill_flags (
    skill_id   bigint NOT NULL REFERENCES skills ON DELETE CASCADE,
    user_id    bigint NOT NULL REFERENCES users,
    flagged_at timestamptz NOT NULL,
    PRIMARY KEY (skill_id, user_id)
);

CREATE TABLE people_imports (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    file_name  text NOT NULL,
    plan       jsonb NOT NULL,
    created_at timestamptz NOT NULL,
    applied_at timestamptz
);

-- Who made an older token is not known, so a reset of its person's password ends it.
UPDATE credentials SET created_by = user_id WHERE kind = 'token';
