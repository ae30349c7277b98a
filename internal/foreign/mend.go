package foreign

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"skillyard/internal/manifest"
	"skillyard/internal/schema"
	"skillyard/internal/text"
)

// What a manifest takes, less one character for the mark of a cut.
const (
	maxDescription = 9999
	maxTitle       = 199
	maxTag         = 99
	maxTags        = 20
	// maxMends bounds the compilations that one schema costs.
	maxMends = 25
)

// Digest differs whenever a skill made from the candidate would, its name apart.
func (c Candidate) Digest() string {
	c.Name, c.Notes = "", nil
	encoded, _ := json.Marshal(c) // Its schemas came from JSON.
	// Some servers list a schema's keys in another order each time.
	if decoded, err := schema.Decode(encoded); err == nil {
		encoded, _ = json.Marshal(decoded)
	}
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// Mended fits the candidate to a manifest, and notes each change. It invents nothing, and only ever
// loosens a schema, which is safe since the service checks its own input.
func (c Candidate) Mended() Candidate {
	c.Notes = slices.Clone(c.Notes)
	c.Title, c.Description = text.Clip(strings.TrimSpace(c.Title), maxTitle), strings.TrimSpace(c.Description)
	if c.Title == "" && !manifest.ValidName(c.Name) {
		c.Title = text.Clip(strings.TrimSpace(c.Name), maxTitle)
	}
	switch {
	case c.Description == "":
		c.Description = "Calls " + cmp.Or(c.Title, c.Key) + ". No description was given."
		c.Notes = append(c.Notes, "It has no description, so agents will seldom choose it.")
	case utf8.RuneCountInString(c.Description) > maxDescription:
		c.Notes = append(c.Notes, "Its description is cut to 10,000 characters.")
	}
	c.Description = text.Clip(c.Description, maxDescription)
	tags := c.Tags[:min(len(c.Tags), maxTags)]
	c.Tags = nil
	for _, tag := range tags {
		c.Tags = append(c.Tags, text.Clip(tag, maxTag))
	}
	c.InputSchema, c.OutputSchema = c.mendSchema("input", c.InputSchema), c.mendSchema("output", c.OutputSchema)
	return c
}

// mendSchema leaves what it cannot mend for the gate to explain.
func (c *Candidate) mendSchema(side string, raw json.RawMessage) json.RawMessage {
	var quoted string
	if json.Unmarshal(raw, &quoted) == nil && json.Valid([]byte(quoted)) {
		raw = json.RawMessage(quoted)
	}
	if raw = bytes.TrimSpace(raw); slices.Contains([]string{"", "null", "[]", `""`}, string(raw)) {
		return nil
	}
	for range maxMends {
		_, err := schema.Compile(raw)
		problem, wrong := errors.AsType[*schema.Error](err)
		if !wrong || problem.Pointer == "" {
			break
		}
		looser, ok := loosen(raw, schema.Tokens(problem.Pointer), false)
		if !ok {
			break
		}
		raw = looser
		c.Notes = append(c.Notes, fmt.Sprintf("Its %s is not checked at %s. %s", side, text.Clip(problem.Pointer, maxTitle), problem.Reason))
	}
	return raw
}

// loosen takes out the keyword at a path. named says that raw maps names to schemas.
func loosen(raw json.RawMessage, path []string, named bool) (json.RawMessage, bool) {
	var items []json.RawMessage
	if i, err := strconv.Atoi(path[0]); err == nil && json.Unmarshal(raw, &items) == nil {
		if len(path) == 1 || i < 0 || i >= len(items) {
			return nil, false
		}
		var ok bool
		items[i], ok = loosen(items[i], path[1:], false)
		encoded, err := json.Marshal(items)
		return encoded, ok && err == nil
	}
	all := membersOf(raw)
	i := slices.IndexFunc(all, func(m member) bool { return m.key == path[0] })
	if i < 0 {
		return nil, false
	}
	// A looser schema inside one of these could refuse more, so the whole keyword goes.
	if len(path) > 1 && (named || !slices.Contains([]string{"not", "oneOf", "if"}, path[0])) {
		holdsNames := !named && slices.Contains([]string{"properties", "$defs", "definitions", "patternProperties"}, path[0])
		if inner, ok := loosen(all[i].value, path[1:], holdsNames); ok {
			all[i].value = inner
			return objectOf(all), true
		}
	}
	if named {
		all[i].value = json.RawMessage("{}")
		return objectOf(all), true
	}
	return objectOf(slices.Delete(all, i, i+1)), true
}

type member struct {
	key   string
	value json.RawMessage
}

// membersOf keeps an object's order. Anything else has no members.
func membersOf(raw json.RawMessage) (all []member) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		token, _ := decoder.Token()
		m := member{key: fmt.Sprint(token)}
		if decoder.Decode(&m.value) != nil {
			return nil
		}
		all = append(all, m)
	}
	return all
}

func objectOf(all []member) json.RawMessage {
	parts := make([][]byte, len(all))
	for i, m := range all {
		key, _ := json.Marshal(m.key) // A string always can be.
		parts[i] = slices.Concat(key, []byte(":"), m.value)
	}
	return slices.Concat([]byte("{"), bytes.Join(parts, []byte(",")), []byte("}"))
}
