-- +goose Up
-- The name keys of the skills that a manifest depends on or falls back to.
CREATE FUNCTION skills_used(manifest json) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000
    RETURN ARRAY(
        SELECT translate(lower((used #>> '{}') COLLATE "C"), '_-.', '')
        FROM readable(manifest) AS m,
            LATERAL (
                SELECT d -> 'skill' FROM json_array_elements(m -> 'dependencies') AS d
                UNION ALL SELECT m -> 'fallback' -> 'skill'
            ) AS uses (used)
        WHERE used IS NOT NULL);
CREATE INDEX skill_versions_uses ON skill_versions USING gin (skills_used(manifest)) WITH (fastupdate = off);
