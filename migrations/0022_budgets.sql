-- +goose Up
-- A team's costs go to code from from_day until its next row. An empty code is no cost centre.
CREATE TABLE cost_centres (
    team_id  bigint NOT NULL REFERENCES teams,
    from_day date NOT NULL,
    code     text NOT NULL,
    PRIMARY KEY (team_id, from_day)
);

-- The same as spans that do not overlap, for joins: day >= from_day AND day < until_day.
CREATE VIEW cost_centre_spans AS
SELECT team_id, code, from_day, lead(from_day, 1, 'infinity') OVER (PARTITION BY team_id ORDER BY from_day) AS until_day
FROM cost_centres;

CREATE FUNCTION cost_centre_on(team bigint, on_day date) RETURNS text LANGUAGE sql STABLE
    RETURN coalesce((SELECT code FROM cost_centres WHERE team_id = team AND from_day <= on_day ORDER BY from_day DESC LIMIT 1), '');

CREATE TABLE budget_requests (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team_id      bigint NOT NULL REFERENCES teams,
    requested_by bigint NOT NULL REFERENCES users,
    amount       bigint NOT NULL CHECK (amount > 0),
    reason       text NOT NULL,
    status       text NOT NULL,
    granted      bigint NOT NULL,
    note         text NOT NULL,
    created_at   timestamptz NOT NULL,
    decided_at   timestamptz
);
CREATE UNIQUE INDEX ON budget_requests (team_id) WHERE status = 'pending';
CREATE INDEX ON budget_requests (team_id, id);

-- The warnings that have gone out. A cap_id of zero stands for the team's budget.
CREATE TABLE budget_warnings (
    month   date NOT NULL,
    team_id bigint NOT NULL,
    cap_id  bigint NOT NULL,
    level   text NOT NULL,
    PRIMARY KEY (month, team_id, cap_id, level)
);

-- plan is what the preview showed, as JSON.
CREATE TABLE budget_imports (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    file_name  text NOT NULL,
    plan       jsonb NOT NULL,
    created_at timestamptz NOT NULL,
    applied_at timestamptz
);
