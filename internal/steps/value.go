package steps

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"skillyard/internal/schema"
)

func decode(data json.RawMessage) (ref.Val, error) {
	value, err := schema.Decode(data)
	if err != nil {
		return nil, err
	}
	return fromJSON(value), nil
}

func fromJSON(value any) ref.Val {
	switch v := value.(type) {
	case json.Number:
		return fromNumber(string(v))
	case []any:
		items := make([]ref.Val, len(v))
		for i, item := range v {
			items[i] = fromJSON(item)
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	case map[string]any:
		fields := make(map[ref.Val]ref.Val, len(v))
		for name, field := range v {
			fields[types.String(name)] = fromJSON(field)
		}
		return types.NewRefValMap(types.DefaultTypeAdapter, fields)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

func fromNumber(written string) ref.Val {
	if n, err := strconv.ParseInt(written, 10, 64); err == nil {
		return types.Int(n)
	}
	if n, err := strconv.ParseUint(written, 10, 64); err == nil {
		return types.Uint(n)
	}
	if f, err := strconv.ParseFloat(written, 64); err == nil && strings.ContainsAny(written, ".eE") {
		return types.Double(f)
	}
	return longNumber(written)
}

// longNumber is too long for CEL's numbers. It can be passed on, digit for digit, but not computed with.
type longNumber string

var longNumberType = types.NewOpaqueType("a number beyond 64 bits")

func (n longNumber) Type() ref.Type              { return longNumberType }
func (n longNumber) Value() any                  { return string(n) }
func (n longNumber) Equal(other ref.Val) ref.Val { return types.Bool(other == n) }

func (n longNumber) ConvertToType(ref.Type) ref.Val { return types.NoSuchOverloadErr() }

func (n longNumber) ConvertToNative(reflect.Type) (any, error) { return nil, errors.ErrUnsupported }

// appendJSON writes a value with its keys in order.
func appendJSON(out []byte, value ref.Val, depth int) (_ []byte, err error) {
	if len(out) > maxBytes {
		return nil, errTooLarge
	}
	if depth > schema.MaxDepth {
		return nil, fmt.Errorf("its value is nested more than %d levels deep", schema.MaxDepth)
	}
	switch v := value.(type) {
	case types.Null:
		return append(out, "null"...), nil
	case longNumber:
		return append(out, v...), nil
	case types.Double:
		if math.IsInf(float64(v), 0) || math.IsNaN(float64(v)) {
			return nil, errors.New("it gave a number that is not finite")
		}
	case types.Bool, types.Int, types.Uint, types.Bytes:
	case types.String:
		return appendString(out, string(v)), nil
	case types.Timestamp, types.Duration:
		return appendJSON(out, v.ConvertToType(types.StringType), depth)
	case *types.Optional:
		if !v.HasValue() {
			return append(out, "null"...), nil
		}
		return appendJSON(out, v.GetValue(), depth)
	case traits.Lister:
		out = append(out, '[')
		for i := range v.Size().(types.Int) {
			if out, err = appendJSON(comma(out, i > 0), v.Get(i), depth+1); err != nil {
				return nil, err
			}
		}
		return append(out, ']'), nil
	case traits.Mapper:
		return appendObject(out, v, depth)
	default:
		return nil, fmt.Errorf("it gave %s, which JSON cannot hold", v.Type().TypeName())
	}
	scalar, err := json.Marshal(value.Value())
	return append(out, scalar...), err
}

func appendObject(out []byte, object traits.Mapper, depth int) (_ []byte, err error) {
	fields := map[string]ref.Val{}
	for keys := object.Iterator(); keys.HasNext() == types.True; {
		key, ok := keys.Next().(types.String)
		if !ok {
			return nil, errors.New("it gave a map whose keys are not all strings")
		}
		fields[string(key)] = object.Get(key)
	}
	out = append(out, '{')
	for i, name := range slices.Sorted(maps.Keys(fields)) {
		if out, err = appendJSON(append(appendString(comma(out, i > 0), name), ':'), fields[name], depth+1); err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

func comma(out []byte, wanted bool) []byte {
	if wanted {
		return append(out, ',')
	}
	return out
}

// appendString leaves "<" and "&" as they are, since a person or a model may read the JSON as text.
func appendString(out []byte, s string) []byte {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // A string always encodes.
	return append(out, strings.TrimSuffix(quoted.String(), "\n")...)
}
