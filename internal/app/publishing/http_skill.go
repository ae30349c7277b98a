package publishing

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"skillyard/internal/fault"
	"skillyard/internal/money"
)

const (
	maxTimeoutSeconds = 3600
	maxFormPrice      = 1_000_000 * money.Unit
)

// HTTPSkill is an HTTP skill as it was typed into a form. Price is for one call, in the currency.
type HTTPSkill struct {
	Name, Version, Description, Category, URL string
	Price, TimeoutSeconds                     string
	Parameters                                []Parameter
}

// Parameter is one field of a skill's input. Type is a JSON Schema type.
type Parameter struct {
	Name, Type, Description string
	Required                bool
}

// ParameterField names one part of a parameter's row, in a form and in a fault.
func ParameterField(row int, part string) string { return fmt.Sprintf("parameter_%d_%s", row, part) }

// Spec writes the skill's manifest. It leaves to the gate whatever the gate can judge.
func (h HTTPSkill) Spec() ([]byte, error) {
	input, err := h.inputSchema()
	if err != nil {
		return nil, err
	}
	spec := mapping().text("name", h.Name).text("version", h.Version).text("description", h.Description).text("category", h.Category).
		group("endpoints", mapping().set("http", quoted(h.URL))).group("input_schema", input)
	if typed := strings.TrimSpace(h.TimeoutSeconds); typed != "" {
		seconds, err := strconv.Atoi(typed)
		if err != nil || seconds < 1 || seconds > maxTimeoutSeconds {
			return nil, fault.Field("timeout", "The time limit is a whole number of seconds, from 1 to %d.", maxTimeoutSeconds)
		}
		spec.group("runtime_constraints", mapping().set("timeout_ms", plain(strconv.Itoa(seconds*1000))))
	}
	if typed := strings.TrimSpace(h.Price); typed != "" {
		price, err := money.Parse(typed)
		if err != nil || price < 0 || price > maxFormPrice {
			return nil, fault.Field("price", "The price is a number from 0 to a million with up to six decimals, such as 0.02.")
		}
		spec.group("billing_metrics", mapping().set("base_cost_cents", plain((price*100).String())))
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(spec.Node); err != nil {
		return nil, err
	}
	err = encoder.Close()
	return out.Bytes(), err
}

func (h HTTPSkill) inputSchema() (fields, error) {
	properties, required, seen := mapping(), &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}, map[string]bool{}
	for row, p := range h.Parameters {
		name := strings.TrimSpace(p.Name)
		switch {
		case name == "" && strings.TrimSpace(p.Description) == "" && !p.Required:
			continue
		case name == "":
			return fields{}, fault.Field(ParameterField(row, "name"), "Name this parameter, or clear its row.")
		case seen[name]:
			return fields{}, fault.Field(ParameterField(row, "name"), "Another parameter has this name.")
		}
		seen[name] = true
		properties.Content = append(properties.Content, quoted(name), mapping().text("type", p.Type).text("description", p.Description).Node)
		if p.Required {
			required.Content = append(required.Content, quoted(name))
		}
	}
	schema := mapping().text("type", "object")
	if len(required.Content) > 0 {
		schema.set("required", required)
	}
	return schema.group("properties", properties), nil
}

// fields is a YAML mapping that keeps its order.
type fields struct{ *yaml.Node }

func mapping() fields { return fields{&yaml.Node{Kind: yaml.MappingNode}} }

func (f fields) set(key string, value *yaml.Node) fields {
	f.Content = append(f.Content, plain(key), value)
	return f
}

func (f fields) group(key string, inner fields) fields { return f.set(key, inner.Node) }

// text leaves out a field that was left blank.
func (f fields) text(key, typed string) fields {
	if strings.TrimSpace(typed) == "" {
		return f
	}
	return f.set(key, quoted(typed))
}

func plain(word string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: word} }

func quoted(typed string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: strings.ToValidUTF8(strings.TrimSpace(typed), "\uFFFD")}
}
