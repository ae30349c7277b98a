package identity

import (
	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// The ways in which an agent can see its skills over MCP.
const (
	// AllTools shows a tool for each skill.
	AllTools = "all"
	// SearchTools shows three tools that find, describe and call skills.
	SearchTools = "search"
)

const maxResultLimit = 100_000_000

// AgentSettings fit the gateway to an agent's model. A limit of 0 is none.
type AgentSettings struct {
	ToolMode       string
	MaxResultChars int
	MaxResultItems int
}

// SaveAgentSettings replaces an agent's settings.
func SaveAgentSettings(tx db.Tx, id int64, s AgentSettings) error {
	switch {
	case s.ToolMode != AllTools && s.ToolMode != SearchTools:
		return fault.Field("tool_mode", "The tool mode is %q or %q.", AllTools, SearchTools)
	case s.MaxResultChars < 0 || s.MaxResultChars > maxResultLimit:
		return fault.Field("max_result_chars", "The most characters is a whole number up to 100,000,000, or 0 for no limit.")
	case s.MaxResultItems < 0 || s.MaxResultItems > maxResultLimit:
		return fault.Field("max_result_items", "The most items is a whole number up to 100,000,000, or 0 for no limit.")
	}
	return tx.Model(&Agent{ID: id}).Select("tool_mode", "max_result_chars", "max_result_items").Updates(Agent{AgentSettings: s}).Error
}
