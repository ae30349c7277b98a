package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/app/tools"
	"skillyard/internal/authz"
	"skillyard/internal/schema"
	"skillyard/internal/snippet"
)

const schemasAt = "#/components/schemas/"

type object = map[string]any

type documentRequest struct {
	SkillPath
	Version string `query:"version" doc:"The default is the current one."`
}

func (a *API) mountSkillDocument() {
	route(a, op{"getSkillOpenAPI", http.MethodGet, "/skills/{name}/openapi.json", http.StatusOK, "Skills", "Describe the call to one skill in OpenAPI 3.1"},
		func(ctx context.Context, actor authz.Actor, in *documentRequest) (json.RawMessage, error) {
			skill, err := a.app.Marketplace.Skill(ctx, actor, in.Name, in.Version)
			if err != nil {
				return nil, err
			}
			return SkillDocument(skill, visitOf(ctx).baseURL)
		})
}

// SkillDocument describes the call to a skill's shown version in OpenAPI 3.1.
func SkillDocument(skill marketplace.Skill, origin string) (json.RawMessage, error) {
	m := skill.Shown.Manifest
	schemas := object{}
	for name, raw := range map[string]json.RawMessage{"Input": m.InputSchema, "Output": m.OutputSchema} {
		for component, part := range schema.Components(raw, name) {
			schemas[component] = part
		}
	}
	// What surrounds the input and output comes from the types that the route itself uses.
	registry := huma.NewMapRegistry(schemasAt, huma.DefaultSchemaNamer)
	for _, t := range []reflect.Type{reflect.TypeFor[InvokeRequest](), reflect.TypeFor[Result](), reflect.TypeFor[Accepted](), reflect.TypeFor[Problem]()} {
		registry.Schema(t, true, "")
	}
	for name, part := range registry.Map() {
		schemas[name] = part
	}
	call := registry.Map()["InvokeRequest"]
	call.Properties["input"], call.Required = &huma.Schema{Ref: schemasAt + "Input"}, []string{"input"}
	registry.Map()["Result"].Properties["data"] = &huma.Schema{Ref: schemasAt + "Output"}
	example := object{"input": snippet.Input(m)}
	if m.Security.RequiresAuth {
		call.Required, example["user_id"] = append(call.Required, "user_id"), "end-user-1"
	}
	if m.Security.NeedsConsent() {
		call.Required, example["purpose"], example["consent_id"] = append(call.Required, "purpose", "consent_id"), snippet.Purpose, snippet.ConsentID
	}
	if skill.Shown != skill.Current() || skill.Shown == skill.Draft {
		call.Properties["version"].Enum = []any{skill.Shown.Version}
		call.Required, example["version"] = append(call.Required, "version"), skill.Shown.Version
	}
	body := content("InvokeRequest")
	body["application/json"]["example"] = example

	var document strings.Builder
	err := encodeJSON(&document, object{
		"openapi":  "3.1.0",
		"info":     object{"title": cmp.Or(m.Title, m.Name), "version": m.Version, "description": m.Description},
		"servers":  []object{{"url": origin}},
		"security": []object{{"bearer": []string{}}},
		"paths": object{Prefix + "/skills/" + m.Name + "/invoke": object{"post": object{
			"operationId": tools.Name(m.Name), "description": m.Description,
			"parameters":  []*huma.Param{idempotencyKeyHeader()},
			"requestBody": object{"required": true, "content": body},
			"responses": object{
				"200":     object{"description": "The skill's answer", "content": content("Result")},
				"202":     object{"description": "Pending: read the result from the address in Location", "content": content("Accepted")},
				"default": object{"description": "An error", "content": content("Problem")},
			},
		}}},
		"components": object{"schemas": schemas, "securitySchemes": humaConfig().Components.SecuritySchemes},
	})
	return json.RawMessage(document.String()), err
}

func content(component string) map[string]object {
	return map[string]object{"application/json": {"schema": object{"$ref": schemasAt + component}}}
}
