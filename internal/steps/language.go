package steps

import (
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// environment is standard CEL, its optional values, and a few functions on strings.
var environment = sync.OnceValue(func() *cel.Env {
	env, err := cel.NewEnv(slices.Concat(stringFunctions(), []cel.EnvOption{
		cel.Variable("input", cel.MapType(cel.StringType, cel.DynType)),
		cel.Variable("steps", cel.MapType(cel.StringType, cel.DynType)),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
		cel.ParserExpressionSizeLimit(maxSource), cel.ParserRecursionLimit(maxNesting), cel.RegexProgramSizeLimit(maxRegex),
	})...)
	if err != nil {
		panic(err)
	}
	return env
})

// stringFunctions stand in for the library's, which are counted only once they have run: one call
// of its replace or join can ask for terabytes.
func stringFunctions() []cel.EnvOption {
	str, list := cel.StringType, cel.ListType(cel.StringType)
	method := func(name string, result *cel.Type, do func(args ...ref.Val) ref.Val, args ...*cel.Type) cel.EnvOption {
		return cel.Function(name, cel.MemberOverload("steps_"+name, args, result, cel.FunctionBinding(do)))
	}
	plain := func(name string, change func(string) string) cel.EnvOption {
		return method(name, str, func(args ...ref.Val) ref.Val { return types.String(change(stringOf(args[0]))) }, str)
	}
	return []cel.EnvOption{
		plain("lower", strings.ToLower), plain("upper", strings.ToUpper), plain("trim", strings.TrimSpace),
		method("replace", str, replace, str, str, str), method("split", list, split, str, str), method("join", str, join, list, str),
	}
}

func stringOf(v ref.Val) string { return string(v.(types.String)) }

func replace(args ...ref.Val) ref.Val {
	s, old, with := stringOf(args[0]), stringOf(args[1]), stringOf(args[2])
	if len(s)+strings.Count(s, old)*(len(with)-len(old)) > maxBytes {
		return types.WrapErr(errTooLarge)
	}
	return types.String(strings.ReplaceAll(s, old, with))
}

func split(args ...ref.Val) ref.Val {
	s, separator := stringOf(args[0]), stringOf(args[1])
	if strings.Count(s, separator) > maxCost {
		return types.WrapErr(errTooCostly)
	}
	return types.NewStringList(types.DefaultTypeAdapter, strings.Split(s, separator))
}

func join(args ...ref.Val) ref.Val {
	var parts []string
	separator, size := stringOf(args[1]), 0
	for items := args[0].(traits.Lister).Iterator(); items.HasNext() == types.True; {
		part, ok := items.Next().(types.String)
		if !ok {
			return types.NewErr("join takes a list of strings")
		}
		if size += len(part) + len(separator); size > maxBytes {
			return types.WrapErr(errTooLarge)
		}
		parts = append(parts, string(part))
	}
	return types.String(strings.Join(parts, separator))
}

// mixNumbers lets a whole number meet a fraction. JSON does not tell 10 from 10.0, so under CEL's own
// rule input.price * 1.2 would fail for round prices only.
func mixNumbers(i interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	call, ok := i.(interpreter.InterpretableCall)
	if !ok || arithmetic[call.Function()] == nil {
		return i, nil
	}
	operate := arithmetic[call.Function()]
	return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), func(args ...ref.Val) ref.Val {
		a, b := args[0], args[1]
		if whole, ok := a.(types.Int); ok && b.Type() == types.DoubleType {
			a = types.Double(whole)
		} else if whole, ok := b.(types.Int); ok && a.Type() == types.DoubleType {
			b = types.Double(whole)
		}
		return operate(a, b)
	}), nil
}

var arithmetic = map[string]func(a, b ref.Val) ref.Val{
	operators.Add:      operation(traits.Adder.Add),
	operators.Subtract: operation(traits.Subtractor.Subtract),
	operators.Multiply: operation(traits.Multiplier.Multiply),
	operators.Divide:   operation(traits.Divider.Divide),
}

func operation[T any](do func(T, ref.Val) ref.Val) func(a, b ref.Val) ref.Val {
	return func(a, b ref.Val) ref.Val {
		if operand, ok := a.(T); ok {
			return do(operand, b)
		}
		return types.MaybeNoSuchOverloadErr(a)
	}
}
