-- +goose Up
CREATE TABLE payload_retention (
    classification text PRIMARY KEY,
    days           integer NOT NULL CHECK (days > 0),
    -- The calls up to this id have been looked at.
    swept_to       uuid NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000'
);
-- An installation that has calls keeps their payloads until an administrator chooses a time.
INSERT INTO payload_retention (classification, days)
SELECT classification, CASE WHEN classification <> 'restricted' AND EXISTS (SELECT FROM calls) THEN 3650 ELSE days END
FROM (VALUES ('public', 90), ('internal', 30), ('confidential', 7), ('restricted', 3)) AS usual (classification, days);

-- An erasure stays until every call that was running when it was asked for has ended.
CREATE TABLE erasures (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at        timestamptz NOT NULL,
    end_users bytea[] NOT NULL,
    -- True once it has been through all past calls.
    swept     boolean NOT NULL DEFAULT false
);

CREATE TABLE mark_key (key bytea NOT NULL);
INSERT INTO mark_key VALUES (sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())));

CREATE INDEX ON shadow_runs (call_id);
