-- +goose Up
-- +goose StatementBegin
-- Adds two objects of counts. A skill chooses its own codes, so the rarest beyond 256 become OTHER.
CREATE FUNCTION add_counts(a jsonb, b jsonb) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF b = '{}' THEN
        RETURN a;
    END IF;
    RETURN (
        SELECT jsonb_object_agg(key, n) FROM (
            SELECT CASE WHEN place <= 256 THEN key ELSE 'OTHER' END AS key, sum(n) AS n FROM (
                SELECT key, sum(value::bigint) AS n, row_number() OVER (ORDER BY sum(value::bigint) DESC, key) AS place
                FROM (SELECT * FROM jsonb_each(a) UNION ALL SELECT * FROM jsonb_each(b)) pairs GROUP BY key
            ) ranked GROUP BY 1
        ) bounded);
END $$;
-- +goose StatementEnd

-- What one version's calls came to in one minute, hour or day (UTC). Every column adds up, across
-- replicas and across time. Version 0 has the calls that were turned away before one was chosen.
CREATE TABLE measures (
    grain         text NOT NULL CHECK (grain IN ('minute', 'hour', 'day')),
    skill_id      bigint NOT NULL,
    at            timestamptz NOT NULL,
    version_id    bigint NOT NULL,
    calls         bigint NOT NULL,
    errors        bigint NOT NULL,
    refusals      bigint NOT NULL,
    slow          bigint NOT NULL,
    violations    bigint NOT NULL,
    fallbacks     bigint NOT NULL,
    cache_hits    bigint NOT NULL,
    mistakes      bigint NOT NULL,
    result_bytes  bigint NOT NULL,
    -- Counts by bucket of health.Histogram, and by error code.
    latency       jsonb NOT NULL,
    error_codes   jsonb NOT NULL,
    refusal_codes jsonb NOT NULL,
    mistake_codes jsonb NOT NULL,
    PRIMARY KEY (grain, skill_id, at, version_id)
) WITH (fillfactor = 70);
CREATE INDEX ON measures (grain, at);

-- New tables have no statistics, and a nested loop over these would take time squared.
SET LOCAL enable_nestloop = off;

-- The calls on record. A record does not say why a call fell back, so that counts as an error.
WITH graded AS (
    SELECT grain, skill_id, date_trunc(grain, started_at, 'UTC') AS at, coalesce(version_id, 0) AS version_id, outcome,
        CASE WHEN outcome IN ('not_sent', 'failed', 'unknown', 'fallback') THEN 'error' ELSE outcome END AS class,
        coalesce(error->>'code', 'OTHER') AS code,
        ceil(ln(greatest(duration_us, 50) / 50.0::float8) / ln(1.08::float8))::text AS bucket
    FROM calls, unnest(ARRAY['minute', 'hour', 'day']) AS grain
    WHERE NOT abandoned AND NOT EXISTS (SELECT FROM skill_versions v WHERE v.id = calls.version_id AND v.version = 'draft')
        AND (grain <> 'minute' OR started_at > now() - interval '2 days')
), codes AS (
    SELECT grain, skill_id, at, version_id,
        jsonb_object_agg(code, n) FILTER (WHERE class = 'error') AS error_codes,
        jsonb_object_agg(code, n) FILTER (WHERE class = 'refused') AS refusal_codes,
        jsonb_object_agg(code, n) FILTER (WHERE class = 'rejected') AS mistake_codes
    FROM (SELECT grain, skill_id, at, version_id, class, code, count(*) AS n FROM graded GROUP BY 1, 2, 3, 4, 5, 6) c
    GROUP BY 1, 2, 3, 4
), times AS (
    SELECT grain, skill_id, at, version_id, jsonb_object_agg(bucket, n) AS latency
    FROM (SELECT grain, skill_id, at, version_id, bucket, count(*) AS n FROM graded
        WHERE outcome IN ('succeeded', 'refused', 'failed', 'unknown') GROUP BY 1, 2, 3, 4, 5) t
    GROUP BY 1, 2, 3, 4
), totals AS (
    SELECT grain, skill_id, at, version_id,
        count(*) FILTER (WHERE class IN ('succeeded', 'refused', 'error')) AS calls,
        count(*) FILTER (WHERE class = 'error') AS errors,
        count(*) FILTER (WHERE class = 'refused') AS refusals,
        count(*) FILTER (WHERE class = 'error' AND code = 'SCHEMA_MISMATCH') AS violations,
        count(*) FILTER (WHERE outcome = 'fallback') AS fallbacks,
        count(*) FILTER (WHERE class = 'cached') AS cache_hits,
        count(*) FILTER (WHERE class = 'rejected') AS mistakes
    FROM graded GROUP BY 1, 2, 3, 4
)
INSERT INTO measures
SELECT grain, skill_id, at, version_id, calls, errors, refusals, 0, violations, fallbacks, cache_hits, mistakes, 0,
    coalesce(latency, '{}'), coalesce(error_codes, '{}'), coalesce(refusal_codes, '{}'), coalesce(mistake_codes, '{}')
FROM totals JOIN codes USING (grain, skill_id, at, version_id) LEFT JOIN times USING (grain, skill_id, at, version_id);
