package httpskill

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"skillyard/internal/manifest"
)

// pair is a name and its value in a query, form or cookie. The value is escaped, and the name not yet.
type pair struct{ name, value string }

// escape leaves only letters, digits and "-._~", so that a value holds no delimiter of any part of a URL.
func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

func joinPairs(pairs []pair, separator string) string {
	written := make([]string, len(pairs))
	for i, p := range pairs {
		written[i] = escape(p.name) + "=" + p.value
	}
	return strings.Join(written, separator)
}

// plain writes a value as text. What is nested deeper than a style can say becomes JSON.
func plain(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case json.Number:
		// 2.0 and 1e3 are integers to JSON Schema, but not to a server that parses one.
		if strings.ContainsAny(v.String(), ".eE") {
			if n, ok := new(big.Rat).SetString(v.String()); ok && n.IsInt() {
				return n.Num().String()
			}
		}
		return v.String()
	}
	return string(jsonOf(v))
}

func jsonOf(v any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // decoded JSON always encodes
	return bytes.TrimSpace(out.Bytes())
}

// pieces flattens a value: a list into its items, and an object into keys and values, or "key=value" if exploded.
func pieces(v any, explode bool, escape func(string) string) (all []string) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			all = append(all, escape(plain(item)))
		}
	case map[string]any:
		for _, key := range keysOf(v) {
			if name, value := escape(key), escape(plain(v[key])); explode {
				all = append(all, name+"="+value)
			} else {
				all = append(all, name, value)
			}
		}
	default:
		all = []string{escape(plain(v))}
	}
	return all
}

// keysOf leaves out the keys whose value is null, which only JSON can say.
func keysOf(object map[string]any) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(object)), func(key string) bool { return object[key] == nil })
}

func isCompound(v any) bool {
	switch v.(type) {
	case []any, map[string]any:
		return true
	}
	return false
}

// pathText writes a value in one of the styles of a path.
func pathText(p manifest.Parameter, v any) string {
	if p.Style == manifest.StyleJSON {
		return escape(string(jsonOf(v)))
	}
	explode := p.Explode != nil && *p.Explode
	_, object := v.(map[string]any)
	prefix, separator := "", ","
	switch {
	case p.Style == manifest.StyleLabel:
		prefix = "."
	case p.Style == manifest.StyleMatrix && explode && object:
		prefix = ";"
	case p.Style == manifest.StyleMatrix:
		prefix = ";" + escape(p.Name) + "="
	}
	if explode && prefix != "" {
		separator = prefix
	}
	return prefix + strings.Join(pieces(v, explode, escape), separator)
}

// headerText has no way to escape, so it refuses what would be read as something else.
func headerText(p manifest.Parameter, v any) (text string, err error) {
	if p.Style == manifest.StyleJSON {
		v = string(jsonOf(v))
	}
	text = strings.Join(pieces(v, p.Explode != nil && *p.Explode, func(piece string) string {
		if strings.ContainsFunc(piece, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }) {
			err = errControl
		} else if isCompound(v) && strings.Contains(piece, ",") {
			err = separatorError(",")
		}
		return piece
	}), ",")
	return text, err
}

func separatorError(separator string) error {
	return fmt.Errorf("has an item that holds %q, which separates the items when they are sent", separator)
}

// formPairs writes a value in one of the styles of a query.
func formPairs(name, style string, explodes *bool, v any) (pairs []pair, err error) {
	explode := style == "" || style == manifest.StyleForm
	if explodes != nil {
		explode = *explodes
	}
	object, isObject := v.(map[string]any)
	switch {
	case style == manifest.StyleJSON:
		return []pair{{name, escape(string(jsonOf(v)))}}, nil
	case style == manifest.StyleDeep:
		return deepPairs(nil, name, v), nil
	case explode && isObject:
		for _, key := range keysOf(object) {
			values := []string{escape(plain(object[key]))}
			if list, ok := object[key].([]any); ok {
				values = pieces(list, true, escape)
			}
			for _, value := range values {
				pairs = append(pairs, pair{key, value})
			}
		}
		return pairs, nil
	case explode || !isCompound(v):
		for _, piece := range pieces(v, true, escape) {
			pairs = append(pairs, pair{name, piece})
		}
		return pairs, nil
	}
	all, separator := pieces(v, false, escape), ","
	if raw := map[string]string{manifest.StyleSpace: " ", manifest.StylePipe: "|"}[style]; raw != "" {
		separator = escape(raw)
		if slices.ContainsFunc(all, func(piece string) bool { return strings.Contains(piece, separator) }) {
			return nil, separatorError(raw)
		}
	}
	if len(all) == 0 {
		return nil, nil
	}
	return []pair{{name, strings.Join(all, separator)}}, nil
}

// deepPairs goes on below the one level that OpenAPI defines, as name[key][0], which is what servers expect.
func deepPairs(pairs []pair, name string, v any) []pair {
	switch v := v.(type) {
	case map[string]any:
		for _, key := range keysOf(v) {
			pairs = deepPairs(pairs, name+"["+key+"]", v[key])
		}
	case []any:
		for i, item := range v {
			pairs = deepPairs(pairs, name+"["+strconv.Itoa(i)+"]", item)
		}
	default:
		pairs = append(pairs, pair{name, escape(plain(v))})
	}
	return pairs
}
