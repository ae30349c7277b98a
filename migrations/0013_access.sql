-- +goose Up
ALTER TABLE skills
    ADD COLUMN visibility          text NOT NULL DEFAULT 'all' CHECK (visibility IN ('all', 'teams', 'own')),
    -- The ids of the listed teams.
    ADD COLUMN visible_to          jsonb,
    ADD COLUMN approve_subscribers boolean NOT NULL DEFAULT false,
    -- The current version's.
    ADD COLUMN category            text NOT NULL DEFAULT '';
-- PostgreSQL reads no field of a document that has an escaped NUL anywhere.
UPDATE skills s SET category = coalesce(replace(v.manifest::text, '\u0000', '\u0020')::json->>'category', '')
    FROM skill_versions v WHERE v.id = s.current_version_id;
CREATE INDEX ON skills (category);

-- A row is to a skill or to a category. Each skill that a category takes in has a row of its own.
ALTER TABLE subscriptions
    ALTER COLUMN skill_id DROP NOT NULL,
    ADD COLUMN category  text NOT NULL DEFAULT '',
    ADD COLUMN parent_id bigint REFERENCES subscriptions,
    ADD COLUMN ceiling   bigint CHECK (ceiling >= 0),
    ADD COLUMN note      text NOT NULL DEFAULT '',
    ADD CHECK ((skill_id IS NULL) = (category <> ''));
CREATE UNIQUE INDEX ON subscriptions (category, team_id) WHERE skill_id IS NULL AND status = 'active';
CREATE INDEX ON subscriptions (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX ON subscriptions (team_id, skill_id);
