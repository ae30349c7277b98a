-- +goose Up
-- In both tables, team 0 is the whole organisation. A schedule with no row is the default one.
CREATE TABLE report_schedules (
    team_id       bigint NOT NULL,
    cadence       text NOT NULL CHECK (cadence IN ('daily', 'weekly', 'monthly')),
    paused        boolean NOT NULL DEFAULT false,
    -- Minutes after midnight.
    minute        integer NOT NULL DEFAULT 480,
    -- Of the week, from Monday, or of the month.
    day           integer NOT NULL DEFAULT 1,
    -- Empty for the billing zone.
    zone          text NOT NULL DEFAULT '',
    to_managers   boolean NOT NULL DEFAULT true,
    recipients    jsonb NOT NULL DEFAULT '[]',
    -- The next report is the first that falls due after this.
    since         timestamptz NOT NULL,
    covered_until timestamptz,
    PRIMARY KEY (team_id, cadence)
);
-- Teams that exist already are owed no reports of the past.
INSERT INTO report_schedules (team_id, cadence, since)
SELECT id, cadence, now() FROM (SELECT id FROM teams UNION SELECT 0 FROM teams) t, unnest('{daily,weekly,monthly}'::text[]) cadence;

CREATE TABLE reports (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team_id   bigint NOT NULL,
    cadence   text NOT NULL,
    zone      text NOT NULL,
    starts_at timestamptz NOT NULL,
    ends_at   timestamptz NOT NULL,
    made_at   timestamptz NOT NULL,
    -- Who chose "send now". Empty for a scheduled report.
    asked_by  text NOT NULL,
    -- By skill, so that each reader's copy can be made from the skills that they may see.
    facts     json NOT NULL
);
CREATE INDEX ON reports (team_id, id);
CREATE INDEX ON reports (made_at);
CREATE UNIQUE INDEX reports_once ON reports (team_id, cadence, ends_at) WHERE asked_by = '';

CREATE TABLE badge_awards (
    month   date PRIMARY KEY,
    winners json NOT NULL
);
ALTER TABLE skills ADD badges jsonb NOT NULL DEFAULT '[]';
