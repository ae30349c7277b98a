package steps

import (
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// anyItem stands in a path for an index into a list.
const anyItem = "[]"

// reference is a path that an expression reads, as far as it is written out: steps, split, sentences.
type reference struct {
	path []string
	// needed is how much of the path must exist. The rest is only asked about, by has() or "?".
	needed int
}

func (e *expression) references() (found []reference) {
	for _, name := range ast.MatchDescendants(ast.NavigateAST(e.ast.NativeRep()), ast.KindMatcher(ast.IdentKind)) {
		if root := name.AsIdent(); root != "input" && root != "steps" || shadowed(name) {
			continue
		}
		r := reference{path: []string{name.AsIdent()}, needed: 1}
		for node := name; ; {
			parent, ok := node.Parent()
			if !ok {
				break
			}
			field, optional, ok := selection(parent, node)
			if !ok {
				break
			}
			if !optional && r.needed == len(r.path) {
				r.needed++
			}
			r.path, node = append(r.path, field), parent
		}
		found = append(found, r)
	}
	return found
}

// selection is the field that parent takes of operand.
func selection(parent, operand ast.Expr) (field string, optional, ok bool) {
	if parent.Kind() == ast.SelectKind {
		return parent.AsSelect().FieldName(), parent.AsSelect().IsTestOnly(), true
	}
	if parent.Kind() != ast.CallKind {
		return "", false, false
	}
	function, args := parent.AsCall().FunctionName(), parent.AsCall().Args()
	optional = function == operators.OptSelect || function == operators.OptIndex
	if !optional && function != operators.Index || args[0].ID() != operand.ID() {
		return "", false, false
	}
	switch key := args[1].AsLiteral().(type) {
	case types.String:
		return string(key), optional, true
	case types.Int:
		return anyItem, optional, true
	}
	return "", false, false
}

// shadowed reports whether a loop around the name has a variable of that name.
func shadowed(name ast.NavigableExpr) bool {
	for node := name; ; {
		parent, ok := node.Parent()
		if !ok {
			return false
		}
		if loop := parent.AsComprehension(); parent.Kind() == ast.ComprehensionKind && loop.IterVar() == name.AsIdent() && loop.IterRange().ID() != node.ID() {
			return true
		}
		node = parent
	}
}
