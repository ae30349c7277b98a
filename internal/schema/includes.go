package schema

import (
	"encoding/json"
	"math/big"
	"slices"
)

// Includes reports whether the JSON got is the JSON want, apart from properties that want leaves
// out. Numbers are compared by value, so 2 is 2.0.
func Includes(got, want json.RawMessage) bool {
	gotValue, errGot := Decode(got)
	wantValue, errWant := Decode(want)
	return errGot == nil && errWant == nil && includes(gotValue, wantValue)
}

func includes(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for name, wanted := range want {
			if value, has := object[name]; !has || !includes(value, wanted) {
				return false
			}
		}
		return ok
	case []any:
		array, ok := got.([]any)
		return ok && slices.EqualFunc(array, want, includes)
	case json.Number:
		number, _ := got.(json.Number)
		a, okA := new(big.Rat).SetString(string(number))
		b, okB := new(big.Rat).SetString(string(want))
		return okA && okB && a.Cmp(b) == 0
	}
	return got == want
}
