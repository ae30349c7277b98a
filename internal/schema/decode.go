package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 64

const (
	maxValues       = 2_000_000
	maxNumberLength = 1000
	// The exponents are those of a 64-bit float, which is what most skills will parse a number into.
	maxExponent = 308
	minExponent = -324
)

// Decode parses JSON for Validate, keeping numbers exact as json.Number. It refuses what would be
// costly to check. Its errors complete a sentence such as "The input …".
func Decode(data []byte) (any, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("is not valid UTF-8")
	}
	if err := checkBounds(data); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var v any
	err := decoder.Decode(&v)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("is not valid JSON: %w at byte %d", syntax, syntax.Offset)
	}
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("is empty")
	case err != nil:
		return nil, errors.New("is not valid JSON: it ends too early")
	case len(bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n")) > 0:
		return nil, fmt.Errorf("is not valid JSON: more follows the value that ends at byte %d", decoder.InputOffset())
	}
	return v, nil
}

// checkBounds looks only at sizes; the decoder judges the syntax.
func checkBounds(data []byte) error {
	depth, values := 0, 0
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case c == '[' || c == '{':
			values++
			if depth++; depth > MaxDepth {
				return fmt.Errorf("is nested more than %d levels deep", MaxDepth)
			}
		case c == ']' || c == '}':
			depth--
		case c == ',':
			values++
		case c >= '0' && c <= '9':
			start := i
			for i+1 < len(data) && inNumber(data[i+1]) {
				i++
			}
			if err := checkNumber(data[start : i+1]); err != nil {
				return err
			}
		}
	}
	if values > maxValues {
		return fmt.Errorf("holds more than %d values", maxValues)
	}
	return nil
}

func inNumber(c byte) bool {
	return c >= '0' && c <= '9' || c == '.' || c == 'e' || c == 'E' || c == '+' || c == '-'
}

func checkNumber(number []byte) error {
	if len(number) > maxNumberLength {
		return fmt.Errorf("holds a number of more than %d digits", maxNumberLength)
	}
	if e := bytes.IndexAny(number, "eE"); e >= 0 {
		// Out of range, Atoi gives the nearest int; malformed, it gives 0 and the decoder objects.
		if exponent, _ := strconv.Atoi(string(number[e+1:])); exponent > maxExponent || exponent < minExponent {
			return fmt.Errorf("holds a number whose exponent is outside %d to %d", minExponent, maxExponent)
		}
	}
	return nil
}
