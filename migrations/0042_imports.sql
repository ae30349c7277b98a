-- +goose Up
-- An MCP server or OpenAPI document that a team has read. Reading it again finds the same row.
CREATE TABLE skill_imports (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team_id      bigint NOT NULL REFERENCES teams,
    kind         text NOT NULL CHECK (kind IN ('mcp', 'openapi')),
    identity     text NOT NULL,
    title        text NOT NULL,
    address      text NOT NULL,
    -- How to read it again. It names secrets, and holds none.
    origin       json NOT NULL,
    document     bytea,
    secrets      json,
    -- Those of its last run.
    terms        json NOT NULL,
    prefix       text NOT NULL,
    run_size     integer NOT NULL,
    -- Rises when a reading finds a difference.
    revision     integer NOT NULL,
    watch        boolean NOT NULL,
    read_at      timestamptz NOT NULL,
    next_read_at timestamptz NOT NULL,
    read_error   text NOT NULL,
    created_by   text NOT NULL,
    created_at   timestamptz NOT NULL,
    UNIQUE (team_id, identity)
);
CREATE INDEX ON skill_imports (next_read_at) WHERE kind = 'mcp' AND watch;

-- A tool or operation, as it was last read and as it was last published.
CREATE TABLE skill_import_tools (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    import_id        bigint NOT NULL REFERENCES skill_imports ON DELETE CASCADE,
    key              text NOT NULL,
    wanted           text NOT NULL,
    summary          text NOT NULL,
    notes            json,
    candidate        json,
    digest           text NOT NULL,
    unfit            text NOT NULL,
    offer            json,
    gone             boolean NOT NULL,
    queued           json,
    failure          text NOT NULL,
    skill_id         bigint UNIQUE REFERENCES skills,
    version          text NOT NULL,
    published        json,
    published_digest text NOT NULL,
    state            text NOT NULL GENERATED ALWAYS AS (CASE
        WHEN queued IS NOT NULL THEN 'queued'
        WHEN gone THEN 'vanished'
        WHEN unfit <> '' THEN 'skipped'
        WHEN skill_id IS NULL THEN 'new'
        WHEN digest <> published_digest THEN 'changed'
        ELSE 'imported' END) STORED,
    UNIQUE (import_id, key)
);
