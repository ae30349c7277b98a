-- +goose Up
-- +goose StatementBegin
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% on % is refused: its rows never change', TG_OP, TG_TABLE_NAME;
END $$;
-- +goose StatementEnd

CREATE TABLE organisation (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    name       text NOT NULL DEFAULT '',
    demo       boolean NOT NULL DEFAULT false,
    shared_key bytea
);
INSERT INTO organisation DEFAULT VALUES;

CREATE TABLE users (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    email         text NOT NULL UNIQUE,
    name          text NOT NULL,
    role          text NOT NULL,
    password_hash text NOT NULL,
    created_at    timestamptz NOT NULL
);

CREATE TABLE teams (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    slug       text NOT NULL UNIQUE,
    name       text NOT NULL,
    created_at timestamptz NOT NULL
);

CREATE TABLE memberships (
    team_id    bigint NOT NULL REFERENCES teams,
    user_id    bigint NOT NULL REFERENCES users,
    role       text NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (team_id, user_id)
);
CREATE INDEX ON memberships (user_id);

CREATE TABLE agents (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team_id    bigint NOT NULL REFERENCES teams,
    name       text NOT NULL,
    created_at timestamptz NOT NULL,
    revoked_at timestamptz
);
CREATE INDEX ON agents (team_id);

-- Sessions, personal tokens and agents' keys. Only a hash of each is kept.
CREATE TABLE credentials (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind       text NOT NULL,
    hash       bytea NOT NULL UNIQUE,
    hint       text NOT NULL,
    name       text NOT NULL,
    user_id    bigint REFERENCES users,
    agent_id   bigint REFERENCES agents,
    created_at timestamptz NOT NULL,
    expires_at timestamptz,
    CHECK ((user_id IS NULL) <> (agent_id IS NULL))
);
CREATE INDEX ON credentials (user_id);
CREATE INDEX ON credentials (agent_id);

-- One-time links: the first administrator's, invitations to a team, and choosing a password.
CREATE TABLE links (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    purpose    text NOT NULL,
    hash       bytea NOT NULL UNIQUE,
    email      text NOT NULL,
    team_id    bigint REFERENCES teams,
    role       text NOT NULL,
    created_by bigint NOT NULL,
    created_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE TABLE sign_in_attempts (
    key      text PRIMARY KEY,
    attempts integer NOT NULL,
    reset_at timestamptz NOT NULL
);
