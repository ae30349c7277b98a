package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/schema"
)

func (g *Gateway) checkInput(ctx context.Context, c *call, next handler) error {
	if c.target.Manifest.Security.RequiresAuth && c.EndUser == "" {
		return c.reject(fault.Field("user_id", "%s acts for an end user. Name one in user_id.", c.access.Skill))
	}
	if err := c.checkConsent(c.target.Manifest); err != nil {
		return c.reject(err)
	}
	input, err := PrepareInput(c.target.Input, c.Input)
	if err != nil {
		return c.reject(err)
	}
	c.Input = input
	return next(ctx, c)
}

// PrepareInput fills in the schema's defaults and checks the input against it.
func PrepareInput(s *schema.Schema, raw json.RawMessage) (json.RawMessage, error) {
	input, err := schema.Decode(raw)
	if err != nil {
		return nil, invalidInput([]fault.Detail{{Message: "it " + err.Error()}})
	}
	if _, ok := input.(map[string]any); !ok {
		return nil, invalidInput([]fault.Detail{{Message: "it must be a JSON object"}})
	}
	if bytes.Contains(raw, []byte(`\u0000`)) {
		if path, found := findNUL(input); found {
			return nil, invalidInput([]fault.Detail{{Path: path, Message: "holds a NUL byte; send binary data as base64"}})
		}
	}
	s.FillDefaults(input)
	if details := s.Validate(input); len(details) > 0 {
		return nil, invalidInput(details)
	}
	// Encoded afresh, so that a repeated key cannot show the skill a value that was not checked.
	return encode(input), nil
}

// encode writes a decoded value back, with sorted keys and no spacing.
func encode(value any) json.RawMessage {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Decoded JSON always encodes.
	return bytes.TrimSpace(buffer.Bytes())
}

func invalidInput(details []fault.Detail) *fault.Error {
	return withDetails(fault.InvalidInput, "The input is not valid", details)
}

// withDetails repeats the first details in the message, since that is all that some clients show.
func withDetails(code fault.Code, lead string, details []fault.Detail) *fault.Error {
	const shown = 3
	var parts []string
	for _, d := range details[:min(len(details), shown)] {
		parts = append(parts, strings.TrimSuffix(strings.TrimPrefix(d.Path+": "+d.Message, ": "), "."))
	}
	if len(details) > shown {
		parts = append(parts, "and "+strconv.Itoa(len(details)-shown)+" more")
	}
	f := fault.New(code, "%s: %s.", lead, strings.Join(parts, "; "))
	f.Details = details
	return f
}

func findNUL(value any) (path string, found bool) {
	switch v := value.(type) {
	case string:
		return "", strings.ContainsRune(v, 0)
	case []any:
		for i, item := range v {
			if path, found := findNUL(item); found {
				return "/" + strconv.Itoa(i) + path, true
			}
		}
	case map[string]any:
		for key, item := range v {
			if strings.ContainsRune(key, 0) {
				return "", true
			}
			if path, found := findNUL(item); found {
				return schema.Child("", key) + path, true
			}
		}
	}
	return "", false
}
