package toolform

import "skillyard/internal/app/tools"

// DroppedTool is a match whose schema refused the sample input.
type DroppedTool struct {
	Name string `json:"name"`
	Why  string `json:"why"`
}

// Dropped never returns nil.
func Dropped(selection tools.Selection) []DroppedTool {
	dropped := make([]DroppedTool, len(selection.Dropped))
	for i, d := range selection.Dropped {
		dropped[i] = DroppedTool(d)
	}
	return dropped
}
