package manifest

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"skillyard/internal/text"
)

var (
	bareExpression = regexp.MustCompile(`^[^"'#]*\$\{`)
	yamlError      = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	decimalNumber  = regexp.MustCompile(`^(?:\+|(-))?0*(\d*)(?:\.(\d*))?([eE][-+]?\d+)?$`)
	radixNumber    = regexp.MustCompile(`^0(x[[:xdigit:]]{1,64}|o[0-7]{1,64})$`)
)

func (p *parser) parseYAML(source string, prose func(indent int, key string) bool) (*node, *Finding) {
	documents, err := loadLeniently(source, prose)
	switch {
	case err != nil:
		return nil, cmp.Or(p.pasteProblem(source), p.yamlProblem(source, err))
	case len(documents) == 0:
		return &node{file: p.file, line: 1}, nil
	case len(documents) > 1:
		return nil, p.problem(documents[1].Content[0].Line, "The file holds more than one YAML document.", "Give each skill a file of its own.")
	}
	return p.convert(documents[0].Content[0], 0)
}

func (p *parser) yamlProblem(source string, err error) *Finding {
	line, cause := 1, err.Error()
	if parts := yamlError.FindStringSubmatch(cause); parts != nil {
		line, _ = strconv.Atoi(parts[1])
		cause = parts[2]
	}
	// The library names either the line at fault or the one before it.
	lines := strings.Split(source, "\n")
	near := lines[min(max(line-1, 0), len(lines)):min(line+1, len(lines))]
	fix := "Check the indentation, brackets and quotes on this line and the next."
	switch {
	case strings.Contains(cause, "max depth"):
		return p.tooDeep(line)
	case strings.Contains(cause, "cannot start any token"), strings.Contains(cause, "tab character"):
		fix = "Indent with spaces, not tabs, and put quotes around a value that starts with @, % or `."
	case slices.ContainsFunc(near, bareExpression.MatchString):
		fix = `Put quotes around a value that holds an expression: "${…}".`
	case strings.Contains(cause, "mapping values are not allowed"):
		fix = `Check the indentation, and put quotes around a value that holds ": ".`
	case strings.Contains(cause, "escape"):
		fix = "Put a value that holds backslashes in single quotes."
	case strings.Contains(cause, "anchor"), strings.Contains(cause, "alphabetic or numeric"):
		fix = "Put quotes around a value that starts with * or &."
	}
	return p.problem(line, "The file is not valid YAML: "+text.Clip(cause, 200)+".", fix)
}

func (p *parser) convert(y *yaml.Node, depth int) (*node, *Finding) {
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	if problem := p.admit(y.Value, y.Line, depth); problem != nil {
		return nil, problem
	}
	n := &node{file: p.file, line: y.Line, text: y.Value}
	switch y.Kind {
	case yaml.MappingNode:
		n.kind = mapNode
		return n, p.convertFields(n, y.Content, depth+1)
	case yaml.SequenceNode:
		n.kind = listNode
		for _, item := range y.Content {
			child, problem := p.convert(item, depth+1)
			if problem != nil {
				return nil, problem
			}
			n.items = append(n.items, child)
		}
	default:
		n.kind, n.literal = scalar(y)
	}
	return n, nil
}

func (p *parser) convertFields(n *node, pairs []*yaml.Node, depth int) *Finding {
	var merged []*node
	for i := 0; i+1 < len(pairs); i += 2 {
		key, problem := p.convert(pairs[i], depth)
		if problem != nil {
			return problem
		}
		child, problem := p.convert(pairs[i+1], depth)
		switch {
		case problem != nil:
			return problem
		case key.kind >= listNode:
			return p.problem(key.line, "A key is not plain text.", "Put quotes around a value that starts with { or [.")
		case pairs[i].ShortTag() == "!!merge":
			merged = append(append(merged, child), child.items...)
		case n.fields[key.text] != nil:
			return p.duplicate(key.text, key.line, n.fields[key.text])
		default:
			child.line = key.line
			n.set(key.text, child)
		}
	}
	for _, from := range merged {
		for _, key := range from.keys {
			if !n.has(key) {
				n.set(key, from.fields[key])
			}
		}
	}
	return nil
}

// scalar reads numbers from their digits, since the library's own go through a float.
// Dates, ".inf" and all else that JSON lacks stay text.
func scalar(y *yaml.Node) (nodeKind, string) {
	tag := y.ShortTag()
	digits := y.Value
	if tag == "!!int" || tag == "!!float" {
		digits = strings.ReplaceAll(digits, "_", "")
	} else if y.Style != 0 {
		digits = ""
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(digits), "e")
	parts := decimalNumber.FindStringSubmatch(digits)
	switch {
	case tag == "!!null":
		return nullNode, ""
	case tag == "!!bool":
		return boolNode, strconv.FormatBool(strings.EqualFold(y.Value, "true"))
	case parts != nil && strings.ContainsAny(mantissa, "0123456789"):
		return numberNode, parts[1] + cmp.Or(parts[2], "0") + strings.TrimSuffix("."+parts[3], ".") + parts[4]
	case radixNumber.MatchString(digits):
		n, _ := new(big.Int).SetString(digits, 0)
		return numberNode, n.String()
	}
	return stringNode, ""
}
