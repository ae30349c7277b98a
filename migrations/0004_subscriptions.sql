-- +goose Up
CREATE TABLE subscriptions (
    id                   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team_id              bigint NOT NULL REFERENCES teams,
    skill_id             bigint NOT NULL REFERENCES skills,
    version_range        text NOT NULL,
    status               text NOT NULL,
    reason               text NOT NULL,
    approved             boolean NOT NULL,
    -- The price in force, and a higher one of which the team has had notice.
    price_unit           text NOT NULL,
    price_each           bigint NOT NULL,
    price_max_units      bigint NOT NULL,
    next_price_unit      text NOT NULL,
    next_price_each      bigint NOT NULL,
    next_price_max_units bigint NOT NULL,
    next_price_from      timestamptz,
    created_at           timestamptz NOT NULL,
    updated_at           timestamptz NOT NULL
);
CREATE UNIQUE INDEX ON subscriptions (team_id, skill_id) WHERE status IN ('active', 'pending');
CREATE INDEX ON subscriptions (skill_id);
