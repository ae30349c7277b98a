-- +goose Up
-- The owner's values that stand in for the manifests' own, by the field's name.
ALTER TABLE skills ADD overrides jsonb;

CREATE TABLE override_changes (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    skill_id   bigint NOT NULL REFERENCES skills,
    at         timestamptz NOT NULL,
    changed_by text NOT NULL,
    setting    text NOT NULL,
    -- Empty for no override.
    before     text NOT NULL,
    after      text NOT NULL,
    reason     text NOT NULL
);
CREATE INDEX ON override_changes (skill_id, id);
