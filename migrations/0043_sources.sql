-- +goose Up
ALTER TABLE skill_versions ADD COLUMN source_commit text NOT NULL DEFAULT '';

-- A repository, bucket or folder whose skills are published as they change.
CREATE TABLE skill_sources (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team_id      bigint NOT NULL REFERENCES teams,
    kind         text NOT NULL CHECK (kind IN ('git', 's3', 'folder')),
    address      text NOT NULL,
    -- It names secrets, and holds none.
    settings     json NOT NULL,
    -- The person with whose rights it publishes.
    user_id      bigint NOT NULL REFERENCES users,
    -- A full sync is owed while asked is ahead.
    asked        integer NOT NULL,
    answered     integer NOT NULL,
    next_sync_at timestamptz NOT NULL,
    synced_at    timestamptz,
    revision     text NOT NULL,
    last_commit  text NOT NULL,
    failure      text NOT NULL,
    results      json,
    failed       integer NOT NULL,
    created_at   timestamptz NOT NULL
);
CREATE UNIQUE INDEX ON skill_sources (team_id, md5(address));

-- A folder of the server in which an administrator lets a team link sources.
CREATE TABLE source_folders (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team_id    bigint NOT NULL REFERENCES teams,
    path       text NOT NULL,
    allowed_by text NOT NULL,
    created_at timestamptz NOT NULL
);
CREATE UNIQUE INDEX ON source_folders (team_id, md5(path));
