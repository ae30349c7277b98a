-- +goose Up
-- Each probed skill's latest result.
CREATE TABLE probe_results (
    skill_id      bigint PRIMARY KEY REFERENCES skills,
    version_id    bigint NOT NULL REFERENCES skill_versions,
    at            timestamptz NOT NULL,
    took          bigint NOT NULL,
    -- Empty if the probe passed.
    failure       text NOT NULL,
    output        text NOT NULL,
    -- When this version's unbroken run of failures began.
    failing_since timestamptz
);

-- What uptime is counted from.
CREATE TABLE probe_days (
    skill_id bigint NOT NULL REFERENCES skills,
    day      timestamptz NOT NULL,
    probes   bigint NOT NULL,
    failures bigint NOT NULL,
    PRIMARY KEY (skill_id, day)
);

-- Finds the few versions that can be probed without reading every manifest.
CREATE INDEX skill_versions_probed ON skill_versions (id) WHERE readable(manifest) -> 'probe' IS NOT NULL OR readable(manifest) ->> 'kind' = 'mcp';
