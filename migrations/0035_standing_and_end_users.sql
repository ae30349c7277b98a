-- +goose Up
ALTER TABLE users ADD COLUMN deactivated_at timestamptz;
ALTER TABLE teams ADD COLUMN archived_at timestamptz;

-- What a call's record says for good of the person it was made for. Payloads, in trace and error, can be erased.
ALTER TABLE calls
    -- A hash of the user_id that came with the call.
    ADD COLUMN end_user   bytea,
    ADD COLUMN purpose    text,
    ADD COLUMN consent_id text;

-- The hash is that of calls.HashEndUser. A call that another made takes the team of the first.
UPDATE calls SET purpose = told.trace ->> 'purpose', consent_id = told.trace ->> 'consent_id',
    end_user = substring(sha256(
        convert_to(coalesce((SELECT team_id FROM calls parent WHERE parent.id = (told.trace ->> 'parent_call')::uuid), calls.team_id)::text, 'UTF8')
        || '\x00'::bytea || convert_to(told.trace ->> 'end_user', 'UTF8')) FOR 16)
FROM (SELECT id, trace::json AS trace FROM calls WHERE trace ~ '"(end_user|purpose|consent_id)":') told
WHERE calls.id = told.id;
CREATE INDEX ON calls (end_user, id) WHERE end_user IS NOT NULL;
