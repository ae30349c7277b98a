-- +goose Up
-- The roles made here. People's roles in users and memberships name these or the shipped ones.
CREATE TABLE roles (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name        text NOT NULL UNIQUE,
    kind        text NOT NULL CHECK (kind IN ('org', 'team', 'named')),
    description text NOT NULL,
    actions     jsonb NOT NULL
);

-- Who holds a named role: a person, an agent, or whoever calls as a team.
CREATE TABLE role_grants (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    role     text NOT NULL REFERENCES roles (name) ON DELETE CASCADE,
    user_id  bigint REFERENCES users ON DELETE CASCADE,
    agent_id bigint REFERENCES agents ON DELETE CASCADE,
    team_id  bigint REFERENCES teams ON DELETE CASCADE,
    CHECK (num_nonnulls(user_id, agent_id, team_id) = 1),
    UNIQUE (user_id, role),
    UNIQUE (agent_id, role),
    UNIQUE (team_id, role)
);

-- The data classifications that a team may not use. A team with no row may use all.
CREATE TABLE barred_classifications (
    team_id        bigint NOT NULL REFERENCES teams ON DELETE CASCADE,
    classification text NOT NULL,
    PRIMARY KEY (team_id, classification)
);
