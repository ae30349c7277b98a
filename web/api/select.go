package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"skillyard/internal/app/tools"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/toolset"
	"skillyard/web/toolform"
)

const defaultTools = 5

// Selection is the best tools for a task.
type Selection struct {
	Tools   []any                  `json:"tools" nullable:"false" doc:"Best first, ready to pass to a model's API."`
	Reasons []Reason               `json:"reasons" nullable:"false" doc:"One for each tool, in the same order."`
	Dropped []toolform.DroppedTool `json:"dropped" nullable:"false" doc:"The best few matches that refused the sample input."`
	Weights Weights                `json:"weights"`
}

// Reason is why a tool was chosen. Its figures are from 0 to 100.
type Reason struct {
	Name     string   `json:"name" doc:"The tool's. The invoke route takes it."`
	Skill    string   `json:"skill"`
	Version  string   `json:"version"`
	Why      string   `json:"why"`
	Score    float64  `json:"score"`
	Match    float64  `json:"match"`
	Health   *float64 `json:"health" doc:"Null without calls in the last five minutes."`
	Priority *float64 `json:"priority" doc:"Null if the skill states none."`
	MaxCost  string   `json:"max_cost" doc:"The most that one call can cost this caller."`
}

// Weights are percentages that add up to 100.
type Weights struct {
	Match    int `json:"match"`
	Health   int `json:"health"`
	Priority int `json:"priority"`
}

func (a *API) mountSelect() {
	const tag = "Tools"
	route(a, op{"select-tools", http.MethodPost, "/tools/select", 0, tag, "Choose the best tools for a task"}, a.selectTools)
	route(a, op{"get-selection-weights", http.MethodGet, "/settings/selection", 0, tag, "Read the weights of the score"}, a.getWeights)
	route(a, op{"set-selection-weights", http.MethodPut, "/settings/selection", 0, tag, "Change the weights of the score"}, a.setWeights)
}

type selectInput struct {
	Body struct {
		Task   string          `json:"task" doc:"What needs doing, in a few words or a sentence."`
		Limit  int             `json:"limit,omitempty" minimum:"1" maximum:"200" doc:"5 unless given."`
		Format string          `json:"format,omitempty" enum:"openai,anthropic,mcp" doc:"openai unless given."`
		Input  json.RawMessage `json:"input,omitempty" doc:"A sample. Skills whose schema refuses it are dropped."`
		Pack   string          `json:"pack,omitempty" doc:"Choose only from this pack of your team's."`
	}
}

func (a *API) selectTools(ctx context.Context, actor authz.Actor, in *selectInput) (Selection, error) {
	body := in.Body
	if strings.TrimSpace(body.Task) == "" {
		return Selection{}, fault.Field("task", "Say in task what needs doing.")
	}
	found, err := a.app.Tools.Select(ctx, actor, tools.Request{Task: body.Task, Limit: cmp.Or(body.Limit, defaultTools), Input: body.Input, Pack: body.Pack})
	if err != nil {
		return Selection{}, err
	}
	billing, err := a.app.Billing.Settings(ctx)
	reasons := each(found.Choices, func(c tools.Choice) Reason {
		return Reason{c.Name, c.Manifest.Name, c.Version, c.Why, c.Score, c.Match, c.Health, c.Priority, c.Price.Ceiling().String()}
	})
	return Selection{toolform.All(found.Choices, body.Format, billing.Currency), reasons, toolform.Dropped(found), Weights(found.Weights)}, err
}

func (a *API) getWeights(ctx context.Context, _ authz.Actor, _ *struct{}) (Weights, error) {
	weights, err := a.app.Tools.Weights(ctx)
	return Weights(weights), err
}

func (a *API) setWeights(ctx context.Context, actor authz.Actor, in *struct{ Body Weights }) (Weights, error) {
	return in.Body, a.app.Tools.SaveWeights(ctx, actor, toolset.Weights(in.Body))
}
