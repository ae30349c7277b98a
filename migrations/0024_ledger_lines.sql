-- +goose Up
-- Pages of lines across teams, and of the few entries that are not charges among the many that are.
CREATE INDEX ledger_entries_by_day ON ledger_entries (day, id);
CREATE INDEX ledger_entries_not_charges ON ledger_entries (day, id) WHERE kind <> 'charge';
-- The lines of a skill that is seldom called.
CREATE INDEX ledger_entries_by_version ON ledger_entries (version_id, day);
