-- +goose Up
-- Keys of a target and of its first word, by which "sum 1.0.0" and "sum" are found together.
ALTER TABLE audit_entries
    ADD COLUMN target_key bigint GENERATED ALWAYS AS (hashtextextended(lower(target), 0)) STORED,
    ADD COLUMN word_key   bigint GENERATED ALWAYS AS (hashtextextended(lower(split_part(target, ' ', 1)), 0)) STORED;
-- A list takes the newest of each action from one of these, and checks its other filters without leaving it.
CREATE INDEX ON audit_entries (action, at, id);
CREATE INDEX ON audit_entries (actor, action, at, id) INCLUDE (team_id, target_key, word_key);
CREATE INDEX ON audit_entries (team_id, action, at, id) INCLUDE (actor, target_key, word_key);
CREATE INDEX ON audit_entries (target_key, action, at, id) INCLUDE (actor, team_id);
CREATE INDEX ON audit_entries (word_key, action, at, id) INCLUDE (actor, team_id);

-- The order in which records were written, which a call's id does not give: a call is written when it ends.
ALTER TABLE calls ADD COLUMN serial bigint GENERATED ALWAYS AS IDENTITY UNIQUE;

-- A batch seals the calls whose serial is above after_serial, up to last_serial.
CREATE TABLE audit_batches (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at           timestamptz NOT NULL,
    after_serial bigint NOT NULL,
    last_serial  bigint NOT NULL UNIQUE,
    calls        integer NOT NULL,
    latest_call  timestamptz NOT NULL,
    -- The SHA-256 of its members.
    digest       bytea NOT NULL
);

-- Apart from the batch, so that the chain holds without them.
CREATE TABLE audit_batch_members (
    batch_id bigint PRIMARY KEY,
    members  bytea NOT NULL
);
ALTER TABLE audit_batch_members ALTER members SET STORAGE EXTERNAL;

-- A link for each entry and each batch, in the order of their commits.
CREATE TABLE audit_chain (
    position bigint PRIMARY KEY,
    entry_id bigint UNIQUE,
    batch_id bigint UNIQUE,
    previous bytea NOT NULL,
    hash     bytea NOT NULL
);

-- A copy of the last link: the lock that writers queue on, and the witness of a chain cut short.
CREATE TABLE audit_head (LIKE audit_chain);
INSERT INTO audit_head (position, previous, hash) VALUES (0, '', decode(repeat('00', 32), 'hex'));
ALTER TABLE audit_head ADD PRIMARY KEY (position);

-- +goose StatementBegin
CREATE FUNCTION audit_link(records refcursor) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    link audit_head;
    item record;
BEGIN
    SELECT * INTO STRICT link FROM audit_head FOR UPDATE;
    LOOP
        FETCH records INTO item;
        EXIT WHEN NOT FOUND;
        link := ROW(link.position + 1, item.entry_id, item.batch_id, link.hash,
            sha256(convert_to(concat_ws(' ', link.position + 1, encode(link.hash, 'hex'), item.body), 'UTF8')));
        INSERT INTO audit_chain VALUES (link.*);
    END LOOP;
    CLOSE records;
    UPDATE audit_head SET (position, entry_id, batch_id, previous, hash) = ROW(link.position, link.entry_id, link.batch_id, link.previous, link.hash);
END $$;

-- Links the entries that one transaction wrote, or all of them. internal/audit has the same record.
CREATE FUNCTION audit_link_entries(first_id bigint, writer xid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    records refcursor;
BEGIN
    OPEN records FOR
        SELECT e.id AS entry_id, NULL::bigint AS batch_id, jsonb_build_object(
            'id', e.id, 'at', to_char(e.at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), 'actor', e.actor,
            'actor_name', e.actor_name, 'address', e.address, 'action', e.action, 'team_id', e.team_id,
            'target', e.target, 'before', e.before, 'after', e.after)::text AS body
        FROM audit_entries e WHERE e.id >= first_id AND (writer IS NULL OR e.xmin = writer) ORDER BY e.id;
    PERFORM audit_link(records);
END $$;

-- A transaction's first entry links them all, so that an import moves the head once. The plans must not be
-- those of the small tables that a connection first saw.
CREATE FUNCTION audit_entry_written() RETURNS trigger LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM audit_chain WHERE entry_id = NEW.id) THEN
        PERFORM audit_link_entries(NEW.id, (SELECT xmin FROM audit_entries WHERE id = NEW.id));
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION audit_batch_written() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    records refcursor;
BEGIN
    OPEN records FOR
        SELECT NULL::bigint AS entry_id, NEW.id AS batch_id, jsonb_build_object(
            'batch', NEW.id, 'at', to_char(NEW.at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'),
            'after_serial', NEW.after_serial, 'last_serial', NEW.last_serial, 'calls', NEW.calls,
            'latest_call', to_char(NEW.latest_call AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'),
            'digest', encode(NEW.digest, 'hex'))::text AS body;
    PERFORM audit_link(records);
    RETURN NULL;
END $$;
-- +goose StatementEnd

SELECT audit_link_entries(0, NULL);

-- Deferred to the commit: the head is then the last lock that a transaction takes, so it joins no deadlock.
CREATE CONSTRAINT TRIGGER link AFTER INSERT ON audit_entries DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION audit_entry_written();
CREATE CONSTRAINT TRIGGER link AFTER INSERT ON audit_batches DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION audit_batch_written();

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_batches
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_batch_members
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_by_trigger BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON audit_chain
    FOR EACH STATEMENT WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_by_trigger BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON audit_head
    FOR EACH STATEMENT WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION refuse_change();
