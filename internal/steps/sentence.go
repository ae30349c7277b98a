package steps

import (
	"context"
	"encoding/json"
	"strings"

	"cel.dev/cel-go/common/types"
)

// sentence is a string with expressions in it. There is one more of words than of expressions.
type sentence struct {
	pointer     string
	words       []string
	expressions []*expression
}

func (c *compiler) sentence(written, pointer string) *sentence {
	s := &sentence{pointer: pointer}
	var words strings.Builder
	for {
		before, rest, found := strings.Cut(written, "${")
		if found && strings.HasSuffix(before, "$") {
			words.WriteString(before + "{")
			written = rest
			continue
		}
		s.words = append(s.words, words.String()+before)
		words.Reset()
		if !found {
			return s
		}
		end := closingBrace(rest)
		if end < 0 {
			c.refuse(pointer, "An expression has no closing }.", "Close its quotes and braces. For the text itself, write $${.")
			return s
		}
		s.expressions, written = append(s.expressions, c.expression(rest[:end], pointer)), rest[end+1:]
	}
}

// closingBrace finds the end of an expression, past the maps and strings within it.
func closingBrace(s string) int {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		case '"', '\'':
			raw := i > 0 && (s[i-1] == 'r' || s[i-1] == 'R')
			quote := s[i : i+1]
			if triple := strings.Repeat(quote, 3); strings.HasPrefix(s[i:], triple) {
				quote = triple
			}
			for i += len(quote); i < len(s) && !strings.HasPrefix(s[i:], quote); i++ {
				if s[i] == '\\' && !raw {
					i++
				}
			}
			i += len(quote) - 1
		}
	}
	return -1
}

// lone is the expression that is all of the sentence, or nil. A YAML block ends it with a line break.
func (s *sentence) lone() *expression {
	if len(s.expressions) == 1 && s.words[0] == "" && (s.words[1] == "" || s.words[1] == "\n") {
		return s.expressions[0]
	}
	return nil
}

func (s *sentence) appendJSON(ctx context.Context, out []byte, scope *Scope) ([]byte, error) {
	e := s.lone()
	if e == nil {
		text, err := s.text(ctx, scope)
		return appendString(out, text), err
	}
	value, err := e.evaluate(ctx, scope)
	if err != nil {
		return nil, err
	}
	if out, err = appendJSON(out, value, 0); err != nil {
		return nil, e.failed(err)
	}
	return out, nil
}

// text puts strings in as they are, and other values as JSON.
func (s *sentence) text(ctx context.Context, scope *Scope) (string, error) {
	out := []byte(s.words[0])
	for i, e := range s.expressions {
		value, err := e.evaluate(ctx, scope)
		if err != nil {
			return "", err
		}
		words, isString := value.(types.String)
		if !isString {
			written, err := appendJSON(nil, value, 0)
			if err != nil {
				return "", e.failed(err)
			}
			// Times and bytes are strings in JSON, and lose their quotes.
			if words = types.String(written); written[0] == '"' {
				_ = json.Unmarshal(written, &words)
			}
		}
		if out = append(append(out, words...), s.words[i+1]...); len(out) > maxBytes {
			return "", e.failed(errTooLarge)
		}
	}
	return string(out), nil
}
