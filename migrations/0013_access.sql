-- +goose Up
-- PostgreSQL reads no field of JSON that escapes a NUL or half a surrogate pair anywhere, as a
-- manifest's schemas may. SQL looks into a manifest only through this.
CREATE FUNCTION readable(document json) RETURNS json LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN regexp_replace(document::text, '\\u(0000|d[89a-f][0-9a-f]{2})', '\\u0020', 'gi')::json;

ALTER TABLE skills
    ADD COLUMN visibility          text NOT NULL DEFAULT 'all' CHECK (visibility IN ('all', 'teams', 'own')),
    -- The ids of the listed teams.
    ADD COLUMN visible_to          jsonb,
    ADD COLUMN approve_subscribers boolean NOT NULL DEFAULT false,
    -- The current version's.
    ADD COLUMN category            text NOT NULL DEFAULT '';
UPDATE skills s SET category = coalesce(readable(v.manifest)->>'category', '')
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
