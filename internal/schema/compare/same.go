package compare

import (
	"maps"
	"reflect"
	"slices"
)

// sameButForWording reports whether two documents differ only in the annotations that explain them.
func sameButForWording(a, b any) bool { return reflect.DeepEqual(withoutWording(a), withoutWording(b)) }

func withoutWording(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withoutWording(item)
		}
		return items
	case map[string]any:
		kept := map[string]any{}
		for key, inner := range value {
			// A property with one of these names has a schema there, which is neither text nor a list.
			wording := slices.Contains(wordingKeywords, key) && kindOf(inner)&(stringKind|arrayKind) != 0
			switch {
			case slices.Contains([]string{"const", "enum", "default", "dependentRequired", "dependencies"}, key):
				kept[key] = inner
			case !wording:
				kept[key] = withoutWording(inner)
			}
		}
		return kept
	}
	return value
}

// matcher tells whether two subschemas have the same rules, wherever their references put them.
// It serves one question only, since it assumes that a pair it has met is the same.
type matcher struct {
	budget *budget
	met    map[[2]*node]bool
}

func same(b *budget, x, y any) bool { return (&matcher{b, map[[2]*node]bool{}}).same(x, y) }

func (m *matcher) same(x, y any) bool {
	defer m.budget.descend()()
	switch x := x.(type) {
	case *node:
		y, ok := y.(*node)
		return ok && m.sameNode(x, y)
	case nodes:
		y, ok := y.(nodes)
		return ok && slices.EqualFunc(x, y, m.sameNode)
	case map[string]*node:
		y, ok := y.(map[string]*node)
		m.budget.spend(len(x))
		return ok && len(x) == len(y) && !slices.ContainsFunc(sortedKeys(x), func(name string) bool {
			return y[name] == nil || !m.sameNode(x[name], y[name])
		})
	case number:
		y, ok := y.(number)
		return ok && x.exact.Cmp(y.exact) == 0
	}
	return x == y
}

func (m *matcher) sameNode(x, y *node) bool {
	x, y = m.target(x), m.target(y)
	if m.met[[2]*node{x, y}] {
		return true
	}
	m.met[[2]*node{x, y}] = true
	if x.doc.draft != y.doc.draft || x.kinds != y.kinds || len(x.rules) != len(y.rules) || (x.values == nil) != (y.values == nil) {
		return false
	}
	m.budget.spend(1 + min(len(x.values), len(y.values)) + len(x.required))
	return maps.Equal(x.required, y.required) && maps.EqualFunc(x.values, y.values, func(any, any) bool { return true }) &&
		!slices.ContainsFunc(sortedKeys(x.rules), func(keyword string) bool { return !m.same(x.rules[keyword], y.rules[keyword]) })
}

// target passes through subschemas that are only a reference.
func (m *matcher) target(n *node) *node {
	for n.has("$ref") && len(n.rules) == 1 && n.kinds == allKinds && n.values == nil && len(n.required) == 0 {
		m.budget.spend(1)
		n = n.sub("$ref")
	}
	return n
}
