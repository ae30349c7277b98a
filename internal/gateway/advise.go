package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"
)

const lowConfidence = 0.6

// advise fits a result to the model that will read it.
func (g *Gateway) advise(ctx context.Context, c *call, next handler) error {
	input := c.Input
	if err := next(ctx, c); err != nil || c.Parent != nil {
		return err
	}
	// The meter may still be reading the result that it was given.
	result := *c.result
	result.Hints, c.result = slices.Clip(result.Hints), &result

	if repeats := g.countRepeats(c, input); repeats >= repeatsBeforeHint {
		c.hint("You have called %s %d times in a row with nearly the same input. Use what you have, change the input, or try another skill.", c.access.Skill, repeats)
	}
	c.access.Budget.Advise(&result)
	return nil
}

// Advise cuts a result to the budget, and adds the hints that its data calls for.
func (b Budget) Advise(result *Result) {
	hint := func(format string, args ...any) { result.Hints = append(result.Hints, fmt.Sprintf(format, args...)) }
	if score, ok := confidenceOf(result.Data); ok && score < lowConfidence {
		hint("The skill's confidence_score is only %g. Check this result another way, or tell the user that it is uncertain.", score)
	}
	if data, cuts := b.fit(result.Data); cuts != "" {
		result.Data, result.Native, result.Cut = data, nil, true
		hint("The result was cut to fit this agent's size budget: %s. Ask for less to see the rest.", cuts)
	} else if chars := b.Chars; chars > 0 && utf8.RuneCount(result.Native) > chars {
		result.Native = nil
		hint("The tool's own content was over this agent's size budget, so only its data or its error is given.")
	}
}

func confidenceOf(data json.RawMessage) (float64, bool) {
	var fields struct {
		Score *float64 `json:"confidence_score"`
	}
	if !bytes.Contains(data, []byte(`"confidence_score"`)) || json.Unmarshal(data, &fields) != nil || fields.Score == nil {
		return 0, false
	}
	return *fields.Score, true
}
