package steps

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"skillyard/internal/text"
)

const shownSource = 80

// expression is what stands between "${" and "}".
type expression struct {
	source, pointer string
	// earlier is how many steps come before it.
	earlier int
	ast     *cel.Ast
	program cel.Program
}

func (e *expression) String() string {
	return "${" + text.Clip(text.OneLine(e.source), shownSource) + "}"
}

// expression returns nil if there is a problem.
func (c *compiler) expression(source, pointer string) *expression {
	if c.count++; c.count > maxExpressions {
		if c.count == maxExpressions+1 {
			c.refuse(pointer, fmt.Sprintf("The skill has more than %d expressions.", maxExpressions), "Move some of the work into a skill with code.")
		}
		return nil
	}
	e := &expression{source: source, pointer: pointer, earlier: len(c.Steps)}
	ast, issues := environment().Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		reason := strings.TrimSuffix(first.Message, " (in container '')")
		fix := `Write CEL over "input" and "steps". For the text itself, write $${.`
		if strings.HasPrefix(reason, "undeclared reference") {
			fix += " Besides standard CEL, there are lower, upper, trim, replace, split and join."
		}
		if column := first.Location.Column(); column >= 0 {
			reason += fmt.Sprintf(", at character %d", column+1)
		}
		c.refuse(pointer, fmt.Sprintf("%s is not valid: %s.", e, text.Clip(reason, 300)), fix)
		return nil
	}
	program, err := environment().Program(ast, programOptions()...)
	if err != nil {
		c.refuse(pointer, fmt.Sprintf("%s is not valid: %s.", e, err), "Make it simpler.")
		return nil
	}
	e.ast, e.program = ast, program
	c.expressions = append(c.expressions, e)
	return e
}

func (c *compiler) condition(written, pointer string) *expression {
	problems := len(c.problems)
	e := c.sentence(written, pointer).lone()
	switch {
	case len(c.problems) > problems:
	case e == nil:
		c.refuse(pointer, "A condition must be one expression.", "Join its parts with && or || inside one ${…}.")
	case e.ast.OutputType().Kind() != types.BoolKind && e.ast.OutputType().Kind() != types.DynKind:
		c.refuse(pointer, fmt.Sprintf("%s gives %s, not true or false.", e, e.ast.OutputType()), "Compare it with something.")
	}
	return e
}

func (e *expression) evaluate(ctx context.Context, scope *Scope) (ref.Val, error) {
	limited, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	value, _, err := e.program.ContextEval(limited, scope.variables())
	switch {
	case err == nil:
		return value, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil || overLimit(err):
		return nil, e.failed(errTooCostly)
	case strings.HasPrefix(err.Error(), "no such overload"):
		return nil, e.failed(fmt.Errorf("a value has a type that its operator or function does not take (%w)", err))
	}
	return nil, e.failed(err)
}

func (e *expression) holds(ctx context.Context, scope *Scope) (bool, error) {
	value, err := e.evaluate(ctx, scope)
	if err != nil {
		return false, err
	}
	holds, ok := value.(types.Bool)
	if !ok {
		return false, e.failed(errors.New("it gave " + value.Type().TypeName() + ", not true or false"))
	}
	return bool(holds), nil
}

// Error is an expression that could not be evaluated.
type Error struct {
	// Pointer is its place in the manifest.
	Pointer string
	// Cause may quote the run's data.
	Cause error
}

func (e *Error) Error() string {
	return fmt.Sprintf("the expression at %s failed: %s", e.Pointer, text.Clip(e.Cause.Error(), 200))
}

func (e *Error) Unwrap() error { return e.Cause }

func (e *expression) failed(cause error) error { return &Error{e.pointer, cause} }
