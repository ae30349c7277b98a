package web

import (
	"strconv"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/toolset"
)

func saveWeights(v *visit) (err error) {
	var weights toolset.Weights
	for _, field := range []struct {
		name string
		into *int
	}{{"match", &weights.Match}, {"health", &weights.Health}, {"priority", &weights.Priority}} {
		if *field.into, err = strconv.Atoi(strings.Trim(v.FormValue(field.name), " %")); err != nil {
			return v.refuse(fault.Field(field.name, "Type a whole number from 0 to 100."), showSettings)
		}
	}
	if err := v.app.Tools.SaveWeights(v.ctx, v.actor, weights); err != nil {
		return v.refuse(err, showSettings)
	}
	return v.finish(nil, "/admin/settings", "The weights are saved.")
}
