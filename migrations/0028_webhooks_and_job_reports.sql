-- +goose Up
-- What a person wants mailed. Without a row, it is the default.
CREATE TABLE mail_choices (
    user_id bigint PRIMARY KEY REFERENCES users,
    topics  jsonb NOT NULL
);

-- Secrets that the server itself uses, such as a webhook's address and signing secret.
CREATE TABLE sealed_values (
    label  text PRIMARY KEY,
    stored bytea NOT NULL
);

CREATE TABLE webhooks (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    team_id    bigint NOT NULL REFERENCES teams,
    name       text NOT NULL,
    format     text NOT NULL,
    topics     jsonb NOT NULL,
    host       text NOT NULL,
    paused     boolean NOT NULL,
    created_by text NOT NULL,
    created_at timestamptz NOT NULL,
    UNIQUE (team_id, name)
);

CREATE TABLE webhook_deliveries (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    webhook_id bigint NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    message_id text NOT NULL,
    kind       text NOT NULL,
    title      text NOT NULL,
    link       text NOT NULL,
    created_at timestamptz NOT NULL,
    state      text NOT NULL CHECK (state IN ('waiting', 'delivered', 'failed')),
    attempts   integer NOT NULL,
    tried_at   timestamptz,
    result     text NOT NULL
);
CREATE INDEX ON webhook_deliveries (webhook_id, id);
CREATE INDEX ON webhook_deliveries (created_at);

-- Each replica's last word on its scheduled jobs.
CREATE TABLE job_reports (
    replica     text PRIMARY KEY,
    reported_at timestamptz NOT NULL,
    jobs        jsonb NOT NULL
);

-- Failed runs by the hour, with the hour's last error.
CREATE TABLE job_failures (
    name    text NOT NULL,
    hour    timestamptz NOT NULL,
    count   bigint NOT NULL,
    last_at timestamptz NOT NULL,
    error   text NOT NULL,
    PRIMARY KEY (name, hour)
);
