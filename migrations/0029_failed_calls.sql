-- +goose Up
-- A skill's latest failures, without reading its successes. An ordinary call adds nothing to it.
CREATE INDEX calls_gone_wrong ON calls (skill_id, outcome, id, team_id, version_id) WHERE outcome NOT IN ('succeeded', 'cached');
