package schema

import (
	"cmp"
	"encoding/json"
	"math/big"
	"slices"
)

const (
	maxSampleItems  = 20
	maxSampleDepth  = 40
	maxSampleFields = 200
)

// Sample makes up a plausible input for snippets: the required properties or, if none is, the first.
// It prefers the schema's own examples and defaults. An intricate schema may still refuse the result.
func Sample(raw json.RawMessage) json.RawMessage {
	o := readOutline(raw)
	root := o.view(nil, o.root)
	if root.types() == nil {
		root.set("type", "object")
	}
	return json.RawMessage(encode(o.sample(root, "", 0)))
}

// sample makes a value for the property called name. Each variant differs, for arrays without repeats.
func (o *outline) sample(v view, name string, variant int) any {
	if fixed, ok := v.find("const"); ok {
		return fixed
	}
	given := slices.Clone(v.list("examples"))
	if fallback := v.get("default"); fallback != nil && suits(v, fallback) {
		given = append(given, fallback)
	}
	if given = append(given, v.list("enum")...); len(v.list("enum")) > 0 && variant > 0 {
		given = v.list("enum")
	}
	if variant < len(given) {
		return given[variant]
	}
	if len(v.trail) > maxSampleDepth || o.work > maxOutlineWork {
		return nil
	}
	if alternatives := v.alternatives(); len(alternatives) > 0 {
		return o.sample(o.firstForm(v, alternatives), name, variant)
	}
	types := slices.DeleteFunc(v.types(), func(t string) bool { return t == "null" })
	switch {
	case len(types) == 0 && v.types() != nil:
		return nil
	case len(types) == 0 || types[0] == "string":
		return sampleString(v, name, variant)
	case types[0] == "object":
		return o.sampleObject(v, name == "", variant)
	case types[0] == "array":
		return o.sampleArray(v, name)
	case types[0] == "boolean":
		return variant%2 == 0
	}
	return sampleNumber(v, types[0] == "integer", variant)
}

// suits catches the usual ways in which a default breaks its schema.
func suits(v view, fallback any) bool {
	types, t := v.types(), typeOf(fallback)
	listed := slices.ContainsFunc(v.list("enum"), func(allowed any) bool { return encode(allowed) == encode(fallback) })
	return fallback != "" && (listed || v.list("enum") == nil) &&
		(types == nil || slices.Contains(types, t) || t == "number" && slices.Contains(types, "integer"))
}

// firstForm merges a subschema with its first alternative that is neither null nor recursive.
func (o *outline) firstForm(v view, alternatives []any) view {
	rest := &object{}
	for _, key := range v.keys {
		if !slices.Contains([]string{"oneOf", "anyOf", "$ref", "allOf"}, key) {
			rest.set(key, v.values[key])
		}
	}
	var form view
	for _, alternative := range alternatives {
		if form = o.view(v.trail, rest, alternative); !form.recursive && form.text("type") != "null" {
			break
		}
	}
	return form
}

func (o *outline) sampleObject(v view, top bool, variant int) any {
	properties, sample := v.child("properties"), &object{}
	least := count(v, "minProperties", 0)
	if top && len(v.list("required")) == 0 {
		least = max(least, 1)
	}
	names := slices.Clone(properties.names())
	required := map[string]bool{}
	for _, listed := range v.list("required") {
		if name, ok := listed.(string); ok && len(required) < maxSampleFields {
			if required[name] = true; properties.get(name) == nil {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		if required[name] || len(sample.keys) < least && properties.get(name) != false {
			sample.set(name, o.sample(o.view(v.trail, properties.get(name)), cmp.Or(name, "value"), variant))
		}
	}
	return sample
}

func (o *outline) sampleArray(v view, name string) any {
	tuple := slices.Concat(v.list("prefixItems"), v.list("items"))
	length := max(count(v, "minItems", 0), len(tuple))
	if length == 0 && !o.view(v.trail, v.get("items")).recursive {
		length = 1
	}
	items := make([]any, min(length, count(v, "maxItems", length), maxSampleItems))
	for i := range items {
		item := v.get("items")
		if i < len(tuple) {
			item = tuple[i]
		}
		items[i] = o.sample(o.view(v.trail, item), cmp.Or(name, "item"), i)
	}
	return items
}

func sampleNumber(v view, integer bool, variant int) json.Number {
	upgradeExclusive(v.values, "minimum", "exclusiveMinimum")
	upgradeExclusive(v.values, "maximum", "exclusiveMaximum")
	low, above := number(v, "minimum"), number(v, "exclusiveMinimum")
	high, below := number(v, "maximum"), number(v, "exclusiveMaximum")
	fits := func(n *big.Rat) bool {
		return (!integer || n.IsInt()) && (low == nil || n.Cmp(low) >= 0) && (above == nil || n.Cmp(above) > 0) &&
			(high == nil || n.Cmp(high) <= 0) && (below == nil || n.Cmp(below) < 0)
	}
	steps := []*big.Rat{big.NewRat(1, 1), big.NewRat(1, 10), big.NewRat(1, 1000)}
	if multiple := number(v, "multipleOf"); multiple != nil && multiple.Sign() > 0 {
		steps = []*big.Rat{multiple}
	}
	// Try the multiples of each step that lie next to zero or to a bound.
	for _, step := range steps {
		for _, near := range []*big.Rat{new(big.Rat), low, above, high, below} {
			if near == nil {
				continue
			}
			ratio := new(big.Rat).Quo(near, step)
			for _, offset := range []int{1 + variant, 0, -1 - variant} {
				whole := new(big.Int).Div(ratio.Num(), ratio.Denom())
				n := new(big.Rat).SetInt(whole.Add(whole, big.NewInt(int64(offset))))
				if fits(n.Mul(n, step)) {
					return json.Number(decimal(n))
				}
			}
		}
	}
	return "1"
}

func number(v view, keyword string) *big.Rat {
	written, _ := v.get(keyword).(json.Number)
	n, _ := new(big.Rat).SetString(string(written))
	return n
}

func count(v view, keyword string, otherwise int) int {
	if n := number(v, keyword); n != nil && n.Sign() >= 0 {
		f, _ := n.Float64()
		return int(min(f, 1<<30))
	}
	return otherwise
}
