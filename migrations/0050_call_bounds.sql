-- +goose Up
-- A call's id begins with its starting time, so a range of ids is a range of time. calls.LowestID is the same.
CREATE FUNCTION lowest_call_id(at timestamptz) RETURNS uuid LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN rpad(lpad(to_hex(floor(extract(epoch FROM at) * 1000)::bigint), 12, '0'), 32, '0')::uuid;

-- The end of a month (UTC) that lies after every call on record, and at least a day ahead.
CREATE FUNCTION end_of_first_calls() RETURNS timestamp LANGUAGE sql STABLE AS $$
    SELECT date_trunc('month', greatest(now() + interval '1 day', (
        SELECT to_timestamp(('x' || left(replace(id::text, '-', ''), 12))::bit(48)::bigint / 1000) FROM calls ORDER BY id DESC LIMIT 1
    )) AT TIME ZONE 'UTC') + interval '1 month' $$;

-- Committed apart from the next migration, which can then check it while older replicas go on writing.
-- +goose StatementBegin
DO $$ BEGIN
    EXECUTE format('ALTER TABLE calls ADD CONSTRAINT within_bounds CHECK (id < %L) NOT VALID', lowest_call_id(end_of_first_calls() AT TIME ZONE 'UTC'));
END $$;
-- +goose StatementEnd
