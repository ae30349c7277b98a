package mcp

import (
	"encoding/json"
	"maps"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillyard/internal/app/tools"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/schema"
	"skillyard/internal/text"
	"skillyard/web/toolform"
)

const (
	findSchema = `{"type": "object", "additionalProperties": false, "properties": {
		"query": {"type": "string", "description": "What you need done, in a few words or a sentence. Leave it out to list skills by name."},
		"input": {"type": "object", "description": "The arguments that you mean to send. Skills that would refuse them are left out."},
		"pack": {"type": "string", "description": "Look only in the team's pack of this name."},
		"format": {"type": "string", "enum": ["openai", "anthropic", "mcp"], "description": "Also give each skill's full tool definition, in this form."},
		"limit": {"type": "integer", "minimum": 1, "maximum": 50, "default": 8}}}`
	describeSchema = `{"type": "object", "additionalProperties": false, "required": ["name"], "properties": {
		"name": {"type": "string", "description": "A name from find_skills."}}}`
	callSchema = `{"type": "object", "additionalProperties": false, "required": ["name"], "properties": {
		"name": {"type": "string", "description": "A name from find_skills."},
		"arguments": {"type": "object", "description": "An object that fits the input_schema from describe_skill."},
		"version": {"type": "string", "description": "A version or a range. Leave it out for the usual one."},
		"purpose": {"type": "string", "description": "Why the data is needed. A skill with restricted data requires it."},
		"consent_id": {"type": "string", "description": "The record of the person's consent. A skill with restricted data requires it. Never make one up."}}}`

	summaryChars = 300
)

var (
	lookUp = &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}

	// searchTools is all that an agent in search mode sees.
	searchTools = []*sdk.Tool{
		{
			Name: "find_skills", Title: "Find skills", InputSchema: json.RawMessage(findSchema), Annotations: lookUp,
			Description: "Search the skills that you may call, best match first. Start here when a task needs a tool. Free.",
		},
		{
			Name: "describe_skill", Title: "Describe a skill", InputSchema: json.RawMessage(describeSchema), Annotations: lookUp,
			Description: "Get a skill's arguments, result, examples and price. Read this before you first call it. Free.",
		},
		{
			Name: "call_skill", Title: "Call a skill", InputSchema: json.RawMessage(callSchema),
			Description: "Call a skill by name. A call that succeeds costs the skill's price.",
		},
	}
	searchHandlers = map[string]searchHandler{
		"find_skills":    checked(findSchema, (*server).findSkills),
		"describe_skill": checked(describeSchema, (*server).describeSkill),
		"call_skill":     checked(callSchema, (*server).callSkill),
	}
)

type searchHandler func(*server, *caller, *sdk.CallToolParamsRaw) (*result, error)

// searchArguments is those of the server's own tools together.
type searchArguments struct {
	Query, Pack, Format, Name, Version string
	Purpose                            string
	ConsentID                          string  `json:"consent_id"`
	CallID                             string  `json:"call_id"`
	WaitSeconds                        float64 `json:"wait_seconds"`
	Cancel                             bool
	Limit                              float64
	Input, Arguments                   json.RawMessage
}

// checked holds a tool's arguments to its schema, as a skill's are.
func checked(source string, handle func(*server, *caller, searchArguments, sdk.Meta) (*result, error)) searchHandler {
	compiled, err := schema.Compile(json.RawMessage(source))
	if err != nil {
		panic(err)
	}
	return func(s *server, who *caller, params *sdk.CallToolParamsRaw) (*result, error) {
		raw := params.Arguments
		if len(raw) == 0 || string(raw) == "null" {
			raw = json.RawMessage("{}")
		}
		raw, err := gateway.PrepareInput(compiled, raw)
		if err != nil {
			return nil, err
		}
		var in searchArguments
		if err := json.Unmarshal(raw, &in); err != nil {
			return nil, err
		}
		return handle(s, who, in, params.Meta)
	}
}

type summary struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Price       string `json:"price"`
}

type foundSkill struct {
	summary
	Why string `json:"why"`
}

func (s *server) findSkills(who *caller, in searchArguments, _ sdk.Meta) (*result, error) {
	found, err := s.app.Tools.Select(who.ctx, who.actor, tools.Request{Task: in.Query, Limit: int(in.Limit), Input: in.Input, Pack: in.Pack})
	if fault.Is(err, fault.InvalidRequest) {
		// Here the mistake is the model's to mend, not its host's.
		return nil, fault.New(fault.InvalidInput, "%s", fault.From(err).Message)
	} else if err != nil {
		return nil, err
	}
	billing, err := s.app.Billing.Settings(who.ctx)
	answer := struct {
		Skills  []foundSkill           `json:"skills"`
		Tools   []any                  `json:"tools,omitzero"`
		Dropped []toolform.DroppedTool `json:"dropped,omitempty"`
	}{Skills: make([]foundSkill, len(found.Choices)), Dropped: toolform.Dropped(found)}
	for i, c := range found.Choices {
		answer.Skills[i] = foundSkill{summary{c.Name, text.Clip(c.Manifest.Description, summaryChars), c.Price.PhraseIn(billing.Currency)}, c.Why}
	}
	if in.Format != "" {
		answer.Tools = toolform.All(found.Choices, in.Format, billing.Currency)
	}
	r := succeeded(encode(answer))
	if len(answer.Skills) == 0 && len(answer.Dropped) > 0 {
		r.addText("The skills that match refuse that input. Mend it, or leave it out.")
	} else if len(answer.Skills) == 0 {
		r.addText("None of the skills that you may call matches. Try other words, or leave the query out to list them.")
	}
	return r, err
}

func (s *server) describeSkill(who *caller, in searchArguments, _ sdk.Meta) (*result, error) {
	tool, err := s.app.Tools.Describe(who.ctx, who.actor, in.Name)
	if err != nil {
		return nil, err
	}
	billing, err := s.app.Billing.Settings(who.ctx)
	m := tool.Manifest
	// These schemas are only read, never compiled by a client, so they can be the real ones.
	return succeeded(encode(struct {
		summary
		Version      string             `json:"version"`
		InputSchema  json.RawMessage    `json:"input_schema"`
		OutputSchema json.RawMessage    `json:"output_schema"`
		Examples     []manifest.Example `json:"examples,omitempty"`
		Idempotent   bool               `json:"idempotent"`
		Hints        []string           `json:"hints,omitempty"`
	}{
		summary{tool.Name, m.Description, tool.Price.PhraseIn(billing.Currency)},
		tool.Version, m.InputSchema, m.OutputSchema, m.Examples, m.Limits.Idempotent, toolform.Hints(tool),
	})), err
}

func (s *server) callSkill(who *caller, in searchArguments, meta sdk.Meta) (*result, error) {
	sent := sdk.Meta{}
	maps.Copy(sent, meta)
	if in.Version != "" {
		sent[metaPrefix+"version"] = in.Version
	}
	// What the host says of purpose and consent outranks what its model does.
	for _, given := range [...]struct{ key, header, value string }{{"purpose", "Skillyard-Purpose", in.Purpose}, {"consent_id", "Skillyard-Consent-Id", in.ConsentID}} {
		if given.value != "" && meta[metaPrefix+given.key] == nil && who.header.Get(given.header) == "" {
			sent[metaPrefix+given.key] = given.value
		}
	}
	return s.invoke(who, in.Name, in.Arguments, sent)
}
