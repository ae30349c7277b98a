-- +goose Up
-- Each change in the share of calls that a version takes. A share of 0 is a withdrawal.
CREATE TABLE release_events (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    skill_id   bigint NOT NULL REFERENCES skills,
    version_id bigint NOT NULL REFERENCES skill_versions,
    at         timestamptz NOT NULL,
    percent    integer NOT NULL CHECK (percent BETWEEN 0 AND 100),
    -- Why the server made the change. Empty if a person did.
    reason     text NOT NULL
);
CREATE INDEX ON release_events (skill_id, at);
CREATE INDEX ON release_events (at);

INSERT INTO release_events (skill_id, version_id, at, percent, reason)
SELECT skill_id, id, released_at, CASE WHEN rollout = 'canary' THEN canary_percent ELSE 100 END, ''
FROM skill_versions WHERE released_at IS NOT NULL ORDER BY released_at, id;

CREATE TABLE alerts (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    skill_id        bigint NOT NULL REFERENCES skills,
    kind            text NOT NULL,
    level           text NOT NULL CHECK (level IN ('yellow', 'orange', 'red')),
    summary         text NOT NULL,
    fired_at        timestamptz NOT NULL,
    acknowledged_at timestamptz,
    acknowledged_by text NOT NULL DEFAULT '',
    resolved_at     timestamptz
);
-- What makes an alert fire once, whichever replica sees its cause.
CREATE UNIQUE INDEX alerts_open ON alerts (skill_id, kind) WHERE resolved_at IS NULL;
CREATE INDEX ON alerts (skill_id, id);
