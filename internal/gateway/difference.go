package gateway

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/big"
	"slices"

	"skillyard/internal/schema"
)

// firstDifference compares two outputs as values, whatever their spacing and order of keys.
// In the path, "*" stands for any index, so that like differences can be counted together.
func firstDifference(a, b json.RawMessage) (path string, differs bool) {
	first, _ := schema.Decode(a) // Both have passed their output schemas.
	second, _ := schema.Decode(b)
	path, differs = differ(first, second)
	return cmp.Or(path, "/"), differs
}

func differ(a, b any) (path string, differs bool) {
	switch a := a.(type) {
	case map[string]any:
		other, ok := b.(map[string]any)
		if !ok {
			return "", true
		}
		return differInKeys(a, other)
	case []any:
		other, ok := b.([]any)
		if !ok || len(other) != len(a) {
			return "", true
		}
		for i := range a {
			if path, differs := differ(a[i], other[i]); differs {
				return "/*" + path, true
			}
		}
		return "", false
	case json.Number:
		other, _ := b.(json.Number)
		return "", a != other && !sameNumber(a, other)
	}
	return "", a != b
}

func differInKeys(a, b map[string]any) (path string, differs bool) {
	both := maps.Clone(a)
	maps.Copy(both, b)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		first, inA := a[key]
		second, inB := b[key]
		if inA != inB {
			return schema.Child("", key), true
		}
		if path, differs := differ(first, second); differs {
			return schema.Child("", key) + path, true
		}
	}
	return "", false
}

// sameNumber takes 1 and 1.0 as equal, and keeps long integers apart.
func sameNumber(a, b json.Number) bool {
	const bits = 256
	first, okA := new(big.Float).SetPrec(bits).SetString(a.String())
	second, okB := new(big.Float).SetPrec(bits).SetString(b.String())
	return okA && okB && first.Cmp(second) == 0
}
