-- +goose Up
ALTER TABLE alerts
    -- The version that is unwell, or 0 if the alert is not about one.
    ADD version_id  bigint NOT NULL DEFAULT 0,
    -- When its cause was last there.
    ADD seen_at     timestamptz,
    ADD by_probe    boolean NOT NULL DEFAULT false,
    ADD recurred    boolean NOT NULL DEFAULT false,
    ADD degraded    boolean NOT NULL DEFAULT false,
    ADD response    text NOT NULL DEFAULT '',
    ADD muted_until timestamptz,
    ADD withheld    boolean NOT NULL DEFAULT false;
UPDATE alerts SET seen_at = fired_at;
ALTER TABLE alerts ALTER seen_at SET NOT NULL, ALTER seen_at SET DEFAULT now();

-- A skill without a row has the defaults.
CREATE TABLE alert_rules (
    skill_id       bigint PRIMARY KEY REFERENCES skills,
    least_calls    integer NOT NULL,
    yellow_percent double precision NOT NULL,
    orange_percent double precision NOT NULL,
    orange_p95_ms  integer NOT NULL,
    down_minutes   integer NOT NULL,
    degrade        boolean NOT NULL,
    roll_back      boolean NOT NULL
);
