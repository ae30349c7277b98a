-- +goose Up
-- The name keys of the skills that a manifest depends on or falls back to.
-- PostgreSQL will not look into JSON that escapes a NUL or half a surrogate pair, so those go first.
-- +goose StatementBegin
CREATE FUNCTION skills_used(manifest json) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000 AS $$
    SELECT ARRAY(
        SELECT translate(lower((used #>> '{}') COLLATE "C"), '_-.', '')
        FROM (SELECT regexp_replace(manifest::text, '\\u(0000|d[89a-f][0-9a-f]{2})', '\\u0020', 'gi')::json AS m) AS readable,
            LATERAL (
                SELECT d -> 'skill' FROM json_array_elements(m -> 'dependencies') AS d
                UNION ALL SELECT m -> 'fallback' -> 'skill'
            ) AS uses (used)
        WHERE used IS NOT NULL)
$$;
-- +goose StatementEnd
CREATE INDEX skill_versions_uses ON skill_versions USING gin (skills_used(manifest)) WITH (fastupdate = off);
