-- +goose Up
-- The one OpenID provider. Without a row, single sign-on is off and passwords are on.
CREATE TABLE sign_on_provider (
    only_row      boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    name          text NOT NULL,
    issuer        text NOT NULL,
    client_id     text NOT NULL,
    -- The secret itself is in sealed_values.
    has_secret    boolean NOT NULL,
    scopes        text NOT NULL,
    groups_claim  text NOT NULL,
    audience      text NOT NULL,
    open_to_all   boolean NOT NULL,
    passwords_off boolean NOT NULL,
    revision      text NOT NULL
);

-- A mapping without a team gives an organisation role.
CREATE TABLE sign_on_mappings (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    group_name text NOT NULL,
    team_id    bigint REFERENCES teams ON DELETE CASCADE,
    role       text NOT NULL
);
CREATE UNIQUE INDEX sign_on_mappings_once ON sign_on_mappings (group_name, coalesce(team_id, 0));

CREATE TABLE sign_on_people (
    issuer  text NOT NULL,
    subject text NOT NULL,
    user_id bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    -- The provider's revision at their last sign-in, which shows that it works.
    revision     text NOT NULL,
    signed_in_at timestamptz NOT NULL,
    PRIMARY KEY (issuer, subject),
    UNIQUE (user_id, issuer)
);

CREATE TABLE sign_on_agents (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    issuer   text NOT NULL,
    kind     text NOT NULL CHECK (kind IN ('subject', 'client_id')),
    value    text NOT NULL,
    agent_id bigint NOT NULL REFERENCES agents ON DELETE CASCADE,
    UNIQUE (issuer, kind, value)
);

-- The roles that mappings gave, each with the role given by hand that comes back when it ends.
CREATE TABLE sign_on_grants (
    user_id bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    -- 0 is the organisation.
    team_id bigint NOT NULL,
    by_hand text NOT NULL,
    PRIMARY KEY (user_id, team_id)
);

-- Whatever else writes a role has given it by hand.
-- +goose StatementBegin
CREATE FUNCTION forget_mapped_role() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME = 'users' THEN
        DELETE FROM sign_on_grants WHERE user_id = OLD.id AND team_id = 0;
    ELSE
        DELETE FROM sign_on_grants WHERE user_id = OLD.user_id AND team_id = OLD.team_id;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER forget_mapped_role AFTER UPDATE OF role ON users FOR EACH ROW EXECUTE FUNCTION forget_mapped_role();
CREATE TRIGGER forget_mapped_role AFTER UPDATE OF role OR DELETE ON memberships FOR EACH ROW EXECUTE FUNCTION forget_mapped_role();

-- A deleted role must not come back to its old holders when another is given its name.
-- +goose StatementBegin
CREATE FUNCTION forget_mappings_of_role() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM sign_on_mappings WHERE role = OLD.name;
    UPDATE sign_on_grants SET by_hand = '' WHERE by_hand = OLD.name;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER forget_mappings_of_role AFTER DELETE ON roles FOR EACH ROW EXECUTE FUNCTION forget_mappings_of_role();
