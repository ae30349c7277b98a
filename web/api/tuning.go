package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"skillyard/internal/app/tuning"
	"skillyard/internal/authz"
	"skillyard/internal/manifest"
)

// Overrides is how a skill's limits stand. Values are written as in a manifest.
type Overrides struct {
	Settings map[string]TunedSetting `json:"settings"`
	Changes  []OverrideChange        `json:"changes" doc:"The latest 20, newest first."`
}

// TunedSetting is one limit.
type TunedSetting struct {
	Declared string `json:"declared" doc:"The current version's own value."`
	Override string `json:"override,omitempty"`
	InForce  string `json:"in_force"`
}

// OverrideChange is one override set or removed.
type OverrideChange struct {
	At      time.Time `json:"at"`
	By      string    `json:"by"`
	Setting string    `json:"setting"`
	Before  string    `json:"before" doc:"Empty for no override, as is after."`
	After   string    `json:"after"`
	Reason  string    `json:"reason"`
}

// TuningSuggestion is a change that the evidence speaks for.
type TuningSuggestion struct {
	Kind      tuning.Kind `json:"kind" enum:"timeout,words,parameter"`
	Title     string      `json:"title"`
	Evidence  string      `json:"evidence"`
	Parameter string      `json:"parameter,omitempty"`
	Value     string      `json:"value" doc:"The timeout in milliseconds, or the sentence to add to a description."`
	Drafted   bool        `json:"drafted" doc:"The skill's draft has the sentence."`
}

// TuningSuggestions has at most one of each kind.
type TuningSuggestions struct {
	Items []TuningSuggestion `json:"items"`
}

func (a *API) mountTuning() {
	const tag, path = "Tuning", "/skills/{name}"
	route(a, op{"get-overrides", http.MethodGet, path + "/overrides", 0, tag, "Read a skill's limits and overrides"}, a.getOverrides)
	route(a, op{"set-overrides", http.MethodPatch, path + "/overrides", 0, tag, "Override a timeout, limit or breaker"}, a.setOverrides)
	route(a, op{"list-suggestions", http.MethodGet, path + "/suggestions", 0, tag, "List the changes that the evidence speaks for"}, a.listSuggestions)
	route(a, op{"apply-suggestion", http.MethodPost, path + "/suggestions/{kind}/apply", 0, tag, "Apply a suggestion, as an override or in the draft"}, a.applySuggestion)
}

func (a *API) getOverrides(ctx context.Context, actor authz.Actor, in *SkillPath) (Overrides, error) {
	found, err := a.app.Tuning.Overrides(ctx, actor, in.Name)
	out := Overrides{Settings: map[string]TunedSetting{}, Changes: []OverrideChange{}}
	for _, s := range found.Settings {
		out.Settings[s.Name] = TunedSetting{s.Declared, s.Override, cmp.Or(s.Override, s.Declared)}
	}
	for _, c := range found.Changes {
		out.Changes = append(out.Changes, OverrideChange{c.At, c.ChangedBy, c.Setting, c.Before, c.After, c.Reason})
	}
	return out, err
}

type setOverridesInput struct {
	SkillPath
	Body struct {
		Overrides map[string]any `json:"overrides" doc:"Numbers or strings by the setting's name. null removes an override, and the others stay."`
		Reason    string         `json:"reason,omitempty"`
	}
}

func (a *API) setOverrides(ctx context.Context, actor authz.Actor, in *setOverridesInput) (Overrides, error) {
	values := manifest.Overrides{}
	for name, given := range in.Body.Overrides {
		switch value := given.(type) {
		case nil:
			values[name] = ""
		case float64:
			values[name] = strconv.FormatFloat(value, 'f', -1, 64)
		default:
			values[name] = fmt.Sprint(value)
		}
	}
	if err := a.app.Tuning.Override(ctx, actor, in.Name, values, in.Body.Reason); err != nil {
		return Overrides{}, err
	}
	return a.getOverrides(ctx, actor, &in.SkillPath)
}

func (a *API) listSuggestions(ctx context.Context, actor authz.Actor, in *SkillPath) (TuningSuggestions, error) {
	found, err := a.app.Tuning.Suggestions(ctx, actor, in.Name)
	out := TuningSuggestions{Items: []TuningSuggestion{}}
	for _, suggestion := range found {
		out.Items = append(out.Items, TuningSuggestion(suggestion))
	}
	return out, err
}

type applySuggestionInput struct {
	SkillPath
	Kind  tuning.Kind `path:"kind" doc:"timeout, words or parameter."`
	Value string      `query:"value" doc:"The value that you saw. If the suggestion has changed since, the answer is CONFLICT."`
}

func (a *API) applySuggestion(ctx context.Context, actor authz.Actor, in *applySuggestionInput) (TuningSuggestion, error) {
	applied, err := a.app.Tuning.Apply(ctx, actor, in.Name, in.Kind, in.Value)
	return TuningSuggestion(applied), err
}
