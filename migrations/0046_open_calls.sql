-- +goose Up
-- A call that was answered "pending". Its row, its hold and its key's claim are one commit, and the
-- row goes once the call is settled. Leases run on the database's clock, which all replicas share.
CREATE TABLE open_calls (
    id               uuid PRIMARY KEY,
    team_id          bigint NOT NULL,
    agent_id         bigint NOT NULL,
    user_id          bigint NOT NULL,
    skill_id         bigint NOT NULL,
    version_id       bigint NOT NULL,
    provider_team_id bigint NOT NULL,
    trace_id         text NOT NULL,
    authorized_by    text NOT NULL,
    end_user         bytea,
    -- The skill's count of terminations when the call was admitted.
    terminations     integer NOT NULL,
    repeatable       boolean NOT NULL,
    started_at       timestamptz NOT NULL,
    -- The end of the present wait, and of the last that it may have.
    expires_at       timestamptz NOT NULL,
    closes_at        timestamptz NOT NULL,
    state            text NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'running', 'waiting', 'ended')),
    -- Rises with each lease. Only the holder of the latest may park or settle the call.
    turn             bigint NOT NULL DEFAULT 0,
    lease_until      timestamptz,
    lapses           integer NOT NULL DEFAULT 0,
    begun            boolean NOT NULL DEFAULT false,
    woken            boolean NOT NULL DEFAULT false,
    needs_job        boolean NOT NULL DEFAULT true,
    stop             text NOT NULL DEFAULT '',
    waits_for        text NOT NULL DEFAULT '',
    outcome          text NOT NULL DEFAULT '',
    code             text NOT NULL DEFAULT '',
    -- Null once the callback has been used.
    callback_hash    bytea,
    sealed           bytea,
    answer           bytea
);
ALTER TABLE open_calls ALTER sealed SET STORAGE EXTERNAL, ALTER answer SET STORAGE EXTERNAL;
CREATE INDEX ON open_calls (team_id, id);
CREATE INDEX ON open_calls (skill_id, terminations);
CREATE INDEX ON open_calls (trace_id);
CREATE INDEX ON open_calls (team_id, skill_id, id) WHERE state = 'queued';
CREATE INDEX ON open_calls (skill_id, team_id, id) WHERE state = 'queued';
CREATE INDEX ON open_calls (expires_at) WHERE state IN ('queued', 'waiting');
CREATE INDEX ON open_calls (state) WHERE state IN ('running', 'ended') OR needs_job;
CREATE INDEX ON open_calls (end_user) WHERE end_user IS NOT NULL;

-- Where a call's ending is to be sent. The address and the secret are dropped after the last try.
CREATE TABLE call_webhooks (
    call_id  uuid PRIMARY KEY,
    team_id  bigint NOT NULL,
    sealed   bytea,
    status   text NOT NULL DEFAULT 'waiting' CHECK (status IN ('waiting', 'sending', 'delivered', 'failed')),
    tries    integer NOT NULL DEFAULT 0,
    last_try text NOT NULL DEFAULT '',
    ended_at timestamptz
);
CREATE INDEX ON call_webhooks (ended_at);
