-- +goose Up
-- The table of calls becomes the first partition of a new one. No record is copied and none of its indexes is built
-- again. These two statements read it through; the first stops no call.
ALTER TABLE calls VALIDATE CONSTRAINT within_bounds;
-- Lists of one outcome, whatever else they ask for. An ordinary call adds nothing to it.
CREATE INDEX first_calls_by_outcome ON calls (outcome, id) INCLUDE (team_id, agent_id, skill_id, provider_team_id) WHERE outcome <> 'succeeded';

-- +goose StatementBegin
DO $$
DECLARE
    ending timestamp := end_of_first_calls();
    -- A partition is named after its last month.
    first text := to_char(ending - interval '1 month', '"calls_"YYYY_MM');
    index text;
    next_serial bigint;
BEGIN
    EXECUTE format('ALTER TABLE calls RENAME TO %I', first);
    FOR index IN SELECT relname FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = first::regclass LOOP
        EXECUTE format('ALTER INDEX %I RENAME TO %I', index, regexp_replace(index, '^(first_)?calls', first));
    END LOOP;
    next_serial := nextval(pg_get_serial_sequence(first, 'serial'));
    EXECUTE format('ALTER TABLE %I ALTER serial DROP IDENTITY', first);

    -- Each partition has an index on serial of its own, since the first one's is unique and no shared one can be.
    EXECUTE format('CREATE TABLE calls (LIKE %I, PRIMARY KEY (id)) PARTITION BY RANGE (id)', first);
    EXECUTE format('ALTER TABLE calls ALTER serial ADD GENERATED ALWAYS AS IDENTITY (START WITH %s)', next_serial);
    CREATE INDEX ON calls (team_id, id);
    CREATE INDEX ON calls (skill_id, id);
    CREATE INDEX ON calls (trace_id) WHERE trace_id IS NOT NULL;
    CREATE INDEX ON calls (end_user, id) WHERE end_user IS NOT NULL;
    CREATE INDEX calls_gone_wrong ON calls (skill_id, outcome, id, team_id, version_id) WHERE outcome NOT IN ('succeeded', 'cached');
    CREATE INDEX calls_by_outcome ON calls (outcome, id) INCLUDE (team_id, agent_id, skill_id, provider_team_id) WHERE outcome <> 'succeeded';

    EXECUTE format('ALTER TABLE calls ATTACH PARTITION %I FOR VALUES FROM (MINVALUE) TO (%L)', first, lowest_call_id(ending AT TIME ZONE 'UTC'));
    EXECUTE format('ALTER TABLE %I DROP CONSTRAINT within_bounds', first);
END $$;
-- +goose StatementEnd
DROP FUNCTION end_of_first_calls;

CREATE TABLE call_retention (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- Zero keeps records for good.
    months    integer NOT NULL DEFAULT 0 CHECK (months >= 0),
    -- The records of calls begun before this have been dropped. Null until some are.
    kept_from timestamptz
);
INSERT INTO call_retention DEFAULT VALUES;

-- A batch's list of calls may go once they all have.
-- +goose StatementBegin
CREATE FUNCTION batch_is_dropped(batch bigint) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM audit_batches, call_retention WHERE id = batch AND latest_call < kept_from) $$;
-- +goose StatementEnd
DROP TRIGGER append_only ON audit_batch_members;
CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON audit_batch_members
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER kept_with_calls BEFORE DELETE ON audit_batch_members
    FOR EACH ROW WHEN (NOT batch_is_dropped(OLD.batch_id)) EXECUTE FUNCTION refuse_change();
