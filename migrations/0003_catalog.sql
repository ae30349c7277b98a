-- +goose Up
CREATE TABLE bundles (
    digest  text PRIMARY KEY,
    archive bytea NOT NULL
);

CREATE SEQUENCE catalog_revision;

CREATE TABLE skills (
    id                 bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name               text NOT NULL,
    -- The name without case or marks: what must be unique.
    name_key           text NOT NULL UNIQUE,
    team_id            bigint NOT NULL REFERENCES teams,
    owner_id           bigint NOT NULL REFERENCES users,
    offered_team_id    bigint REFERENCES teams,
    curation           text NOT NULL DEFAULT 'approved',
    curation_note      text NOT NULL DEFAULT '',
    disabled           boolean NOT NULL DEFAULT false,
    disabled_reason    text NOT NULL DEFAULT '',
    terminations       integer NOT NULL DEFAULT 0,
    current_version_id bigint,
    -- Rises with each change, in commit order, so that replicas can read just what is new.
    revision           bigint NOT NULL,
    created_at         timestamptz NOT NULL,
    updated_at         timestamptz NOT NULL
);
CREATE INDEX ON skills (team_id);
CREATE INDEX ON skills (revision);
CREATE INDEX ON skills (id) WHERE terminations > 0;

CREATE TABLE skill_versions (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    skill_id       bigint NOT NULL REFERENCES skills,
    version        text NOT NULL,
    -- json, not jsonb, keeps the author's order of parameters.
    manifest       json NOT NULL,
    findings       json NOT NULL,
    readme         text NOT NULL,
    bundle_digest  text NOT NULL REFERENCES bundles,
    published_by   bigint NOT NULL REFERENCES users,
    created_at     timestamptz NOT NULL,
    status         text NOT NULL,
    disabled       boolean NOT NULL DEFAULT false,
    rollout        text NOT NULL,
    canary_percent integer NOT NULL CHECK (canary_percent BETWEEN 0 AND 99),
    promotion      integer NOT NULL,
    released_at    timestamptz,
    retires_at     timestamptz,
    successor      text NOT NULL DEFAULT '',
    load_test      json,
    UNIQUE (skill_id, version)
);
CREATE INDEX ON skill_versions (bundle_digest);
ALTER TABLE skills ADD FOREIGN KEY (current_version_id) REFERENCES skill_versions;

CREATE TRIGGER content_is_fixed
    BEFORE UPDATE OF skill_id, version, manifest, readme, bundle_digest OR DELETE ON skill_versions
    FOR EACH ROW WHEN (OLD.version <> 'draft') EXECUTE FUNCTION refuse_change();
CREATE TRIGGER content_is_fixed BEFORE UPDATE ON bundles
    FOR EACH ROW EXECUTE FUNCTION refuse_change();

-- A curator's leave for one team's skill to run commands or evaluate strings.
CREATE TABLE waivers (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team_id    bigint NOT NULL REFERENCES teams,
    skill      text NOT NULL,
    name_key   text NOT NULL,
    reason     text NOT NULL,
    granted_by text NOT NULL,
    created_at timestamptz NOT NULL,
    UNIQUE (team_id, name_key)
);

CREATE TABLE catalog_settings (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    require_review boolean NOT NULL DEFAULT false
);
INSERT INTO catalog_settings DEFAULT VALUES;
