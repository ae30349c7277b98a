package compare

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"skillyard/internal/text"
)

// kinds is a set of the kinds of JSON value. Unlike the schema's types, they do not overlap.
type kinds uint8

const (
	nullKind kinds = 1 << iota
	booleanKind
	integerKind
	fractionKind
	stringKind
	arrayKind
	objectKind

	numberKinds = integerKind | fractionKind
	allKinds    = objectKind<<1 - 1
)

var typeKinds = map[string]kinds{
	"null": nullKind, "boolean": booleanKind, "integer": integerKind, "number": numberKinds,
	"string": stringKind, "array": arrayKind, "object": objectKind,
}

var kindWords = map[kinds]string{
	nullKind: "null", booleanKind: "a boolean", integerKind: "an integer", fractionKind: "a number with a fraction",
	stringKind: "a string", arrayKind: "an array", objectKind: "an object",
}

// kindsNamed reads the value of "type".
func kindsNamed(value any) (named kinds) {
	switch value := value.(type) {
	case string:
		return typeKinds[value]
	case []any:
		for _, name := range value {
			named |= kindsNamed(name)
		}
	}
	return named
}

func kindOf(value any) kinds {
	switch value := value.(type) {
	case bool:
		return booleanKind
	case json.Number:
		if newNumber(value).exact.IsInt() {
			return integerKind
		}
		return fractionKind
	case string:
		return stringKind
	case []any:
		return arrayKind
	case map[string]any:
		return objectKind
	}
	return nullKind
}

// number is a JSON number, kept exact.
type number struct {
	written string
	exact   *big.Rat
}

func newNumber(written json.Number) number {
	exact, _ := new(big.Rat).SetString(string(written)) // schema.Decode checked its form and size
	return number{text.Clip(string(written), 60), exact}
}

// canonical is a short key that equal values share, such as 1 and 1.0.
func canonical(value any) string {
	var key strings.Builder
	switch value := value.(type) {
	case json.Number:
		key.WriteString(newNumber(value).exact.RatString())
	case string:
		key.WriteString(strconv.Quote(value))
	case []any:
		key.WriteString("[")
		for _, item := range value {
			key.WriteString(canonical(item) + ",")
		}
	case map[string]any:
		key.WriteString("{")
		for _, name := range sortedKeys(value) {
			key.WriteString(strconv.Quote(name) + canonical(value[name]) + ",")
		}
	default:
		fmt.Fprint(&key, value)
	}
	if key.Len() > 64 {
		return fmt.Sprintf("#%x", sha256.Sum256([]byte(key.String())))
	}
	return strconv.Itoa(key.Len()+10) + key.String()
}

// show writes a value for a message.
func show(value any) string {
	var written strings.Builder
	encoder := json.NewEncoder(&written)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	return text.Clip(strings.TrimSpace(written.String()), 60)
}
