-- +goose Up
CREATE TABLE team_variables (
    team_id    bigint NOT NULL REFERENCES teams,
    name       text NOT NULL,
    secret     boolean NOT NULL,
    -- A secret's is sealed under a key that is not in the database. A setting's is its text.
    stored     bytea NOT NULL,
    updated_by text NOT NULL,
    updated_at timestamptz NOT NULL,
    PRIMARY KEY (team_id, name)
);

CREATE TABLE folder_grants (
    skill_id   bigint NOT NULL REFERENCES skills,
    name       text NOT NULL,
    -- The team that was trusted. The grant holds only while that team owns the skill.
    team_id    bigint NOT NULL REFERENCES teams,
    path       text NOT NULL,
    granted_by text NOT NULL,
    granted_at timestamptz NOT NULL,
    PRIMARY KEY (skill_id, name)
);
