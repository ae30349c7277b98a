package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
)

// jsonParser walks JSON that is known to be valid, counting lines as it goes.
type jsonParser struct {
	*parser
	decoder *json.Decoder
	text    string
	offset  int
	line    int
}

func (p *parser) parseJSON(text string) (*node, *Finding) {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		if strings.Contains(syntax.Error(), "max depth") {
			return nil, p.tooDeep(line)
		}
		return nil, cmp.Or(p.pasteProblem(text), p.problem(line, "The file is not valid JSON: "+syntax.Error()+".",
			"Look for a missing or extra comma, quote or bracket. JSON has no comments."))
	}
	walker := jsonParser{parser: p, decoder: json.NewDecoder(strings.NewReader(text)), text: text, line: 1}
	walker.decoder.UseNumber()
	return walker.value(0)
}

func (p *jsonParser) token() json.Token {
	token, _ := p.decoder.Token()
	end := int(p.decoder.InputOffset())
	p.line += strings.Count(p.text[p.offset:end], "\n")
	p.offset = end
	return token
}

func (p *jsonParser) value(depth int) (*node, *Finding) {
	token := p.token()
	n := &node{file: p.file, line: p.line}
	switch token := token.(type) {
	case string:
		n.kind, n.text = stringNode, token
	case json.Number:
		n.kind, n.text, n.literal = numberNode, token.String(), token.String()
	case bool:
		n.kind, n.text, n.literal = boolNode, strconv.FormatBool(token), strconv.FormatBool(token)
	case json.Delim:
		if n.kind = listNode; token == '{' {
			n.kind = mapNode
		}
	}
	if problem := p.admit(n.text, n.line, depth); problem != nil || n.kind < listNode {
		return n, problem
	}
	for p.decoder.More() {
		if problem := p.member(n, depth+1); problem != nil {
			return nil, problem
		}
	}
	p.token()
	return n, nil
}

func (p *jsonParser) member(parent *node, depth int) *Finding {
	first, problem := p.value(depth)
	if problem != nil || parent.kind == listNode {
		parent.items = append(parent.items, first)
		return problem
	}
	if earlier := parent.fields[first.text]; earlier != nil {
		return p.duplicate(first.text, first.line, earlier)
	}
	child, problem := p.value(depth)
	if problem == nil {
		child.line = first.line
		parent.set(first.text, child)
	}
	return problem
}
