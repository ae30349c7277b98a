-- +goose Up
-- How much of a day's cap the replicas have drawn, for the calls that a skill makes for one calling team.
CREATE TABLE nested_tabs (
    skill_id bigint NOT NULL REFERENCES skills ON DELETE CASCADE,
    team_id  bigint NOT NULL REFERENCES teams ON DELETE CASCADE,
    day      date   NOT NULL,
    drawn    bigint NOT NULL CHECK (drawn >= 0),
    PRIMARY KEY (skill_id, team_id)
);
