-- +goose Up
-- Which teams have reached which versions of other teams' skills. It outlives the call records.
-- Written with them, so it has no foreign keys either.
CREATE TABLE skill_callers (
    skill_id   bigint NOT NULL,
    team_id    bigint NOT NULL,
    version_id bigint NOT NULL,
    first_at   timestamptz NOT NULL,
    PRIMARY KEY (skill_id, team_id, version_id)
);
INSERT INTO skill_callers
SELECT skill_id, team_id, version_id, min(started_at) FROM calls
WHERE outcome IN ('succeeded', 'refused', 'failed', 'unknown') AND NOT abandoned
    AND version_id IS NOT NULL AND team_id <> provider_team_id
GROUP BY skill_id, team_id, version_id;

CREATE TABLE reviews (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    skill_id      bigint NOT NULL REFERENCES skills,
    user_id       bigint NOT NULL REFERENCES users,
    team_id       bigint NOT NULL REFERENCES teams,
    version       text NOT NULL,
    stars         integer NOT NULL CHECK (stars BETWEEN 1 AND 5),
    text          text NOT NULL,
    created_at    timestamptz NOT NULL,
    edited_at     timestamptz,
    answer        text NOT NULL,
    answered_by   text NOT NULL,
    answered_at   timestamptz,
    -- Empty unless a curator has hidden it.
    hidden_reason text NOT NULL,
    UNIQUE (skill_id, user_id)
);
CREATE INDEX ON reviews (skill_id, id);

-- Over the reviews that are not hidden.
ALTER TABLE skills ADD rating_count integer NOT NULL DEFAULT 0, ADD rating_sum integer NOT NULL DEFAULT 0;
