-- +goose Up
-- Calls are charged to open_month. Earlier months still take corrections, until they are closed.
ALTER TABLE ledger_settings ADD COLUMN open_month date, ADD COLUMN closed_through date;
UPDATE ledger_settings SET open_month = (SELECT max(month) FROM ledger_entries);

ALTER TABLE accounts
    ADD COLUMN credit_limit bigint NOT NULL DEFAULT 0 CHECK (credit_limit >= 0),
    DROP CONSTRAINT never_overdrawn,
    ADD CONSTRAINT never_overdrawn CHECK (held >= 0 AND (balance + credit_limit >= held OR team_id IS NULL));

-- corrects_month names the closed month that a late correction is about.
ALTER TABLE ledger_entries ADD COLUMN subscription_id bigint, ADD COLUMN corrects_month date;
ALTER TABLE holds ADD COLUMN subscription_id bigint NOT NULL DEFAULT 0;

CREATE TABLE allowances (
    team_id bigint PRIMARY KEY REFERENCES teams,
    amount  bigint NOT NULL CHECK (amount >= 0),
    expires boolean NOT NULL
);

-- spent is for the open month. The team's accounts' lock guards it, and held.
CREATE TABLE spending_caps (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team_id         bigint NOT NULL REFERENCES teams,
    agent_id        bigint UNIQUE,
    subscription_id bigint UNIQUE,
    amount          bigint NOT NULL CHECK (amount >= 0),
    spent           bigint NOT NULL,
    held            bigint NOT NULL,
    CHECK ((agent_id IS NULL) <> (subscription_id IS NULL))
) WITH (fillfactor = 20);
CREATE INDEX ON spending_caps (team_id);

-- What an entry adds to its team's costs, and to the money that the team was given.
CREATE FUNCTION cost_of(kind text, amount bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN kind IN ('charge', 'debit') THEN amount WHEN kind IN ('refund', 'credit') THEN -amount ELSE 0 END;
CREATE FUNCTION funds_of(kind text, amount bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN kind IN ('grant', 'allowance') THEN amount WHEN kind = 'expiry' THEN -amount ELSE 0 END;

-- The entries added up, in the entries' own transaction, so that reports are both quick and exact.
-- Zero stands for none. A budget moves by funds - cost, and a provider earns cost.
CREATE TABLE ledger_months (
    month            date NOT NULL,
    team_id          bigint NOT NULL,
    provider_team_id bigint NOT NULL,
    kind             text NOT NULL,
    calls            bigint NOT NULL,
    cost             bigint NOT NULL,
    funds            bigint NOT NULL,
    PRIMARY KEY (month, team_id, provider_team_id, kind)
) WITH (fillfactor = 50);
CREATE INDEX ON ledger_months (team_id, month);
CREATE INDEX ON ledger_months (provider_team_id, month);

-- Charges and corrections only. corrects is a month such as 2026-11, or empty.
CREATE TABLE ledger_days (
    team_id          bigint NOT NULL,
    day              date NOT NULL,
    provider_team_id bigint NOT NULL,
    version_id       bigint NOT NULL,
    agent_id         bigint NOT NULL,
    user_id          bigint NOT NULL,
    kind             text NOT NULL,
    corrects         text NOT NULL,
    calls            bigint NOT NULL,
    units            bigint NOT NULL,
    cost             bigint NOT NULL,
    subscription_id  bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (team_id, day, version_id, agent_id, user_id, provider_team_id, kind, corrects, subscription_id)
) WITH (fillfactor = 70);
CREATE INDEX ON ledger_days (provider_team_id, day);
CREATE INDEX ON ledger_days (day);

INSERT INTO ledger_months
SELECT month, team_id, coalesce(provider_team_id, 0), kind, count(call_id), sum(cost_of(kind, amount)), sum(funds_of(kind, amount))
FROM ledger_entries GROUP BY 1, 2, 3, 4;
INSERT INTO ledger_days
SELECT team_id, day, provider_team_id, coalesce(version_id, 0), coalesce(agent_id, 0), coalesce(user_id, 0), kind, '',
    count(call_id), sum(units), sum(amount)
FROM ledger_entries WHERE kind = 'charge' GROUP BY 1, 2, 3, 4, 5, 6, 7;

-- +goose StatementBegin
CREATE FUNCTION add_up_entries() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    closed date;
BEGIN
    WITH months AS (
        INSERT INTO ledger_months AS m
        SELECT month, team_id, coalesce(provider_team_id, 0), kind, count(call_id), sum(cost_of(kind, amount)), sum(funds_of(kind, amount))
        FROM added GROUP BY 1, 2, 3, 4
        ON CONFLICT (month, team_id, provider_team_id, kind) DO UPDATE
            SET calls = m.calls + excluded.calls, cost = m.cost + excluded.cost, funds = m.funds + excluded.funds
        RETURNING month
    ), days AS (
        INSERT INTO ledger_days AS d
        SELECT team_id, day, coalesce(provider_team_id, 0), coalesce(version_id, 0), coalesce(agent_id, 0), coalesce(user_id, 0), kind,
            coalesce(to_char(corrects_month, 'YYYY-MM'), ''), count(call_id), sum(units), sum(cost_of(kind, amount)), coalesce(subscription_id, 0)
        FROM added WHERE cost_of(kind, amount) <> 0 GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 12
        ON CONFLICT (team_id, day, version_id, agent_id, user_id, provider_team_id, kind, corrects, subscription_id) DO UPDATE
            SET calls = d.calls + excluded.calls, units = d.units + excluded.units, cost = d.cost + excluded.cost
    )
    SELECT min(month) INTO closed FROM months WHERE month <= (SELECT closed_through FROM ledger_settings WHERE only_row);
    IF closed IS NOT NULL THEN
        RAISE EXCEPTION 'an entry in % is refused: that month is closed', to_char(closed, 'YYYY-MM');
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER add_up AFTER INSERT ON ledger_entries REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION add_up_entries();
