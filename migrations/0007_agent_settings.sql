-- +goose Up

-- How an agent sees its skills over MCP, and how much of a result it can take. 0 is no limit.
ALTER TABLE agents
    ADD COLUMN tool_mode        text    NOT NULL DEFAULT 'all' CHECK (tool_mode IN ('all', 'search')),
    ADD COLUMN max_result_chars integer NOT NULL DEFAULT 0 CHECK (max_result_chars >= 0),
    ADD COLUMN max_result_items integer NOT NULL DEFAULT 0 CHECK (max_result_items >= 0);
