package steps

import (
	"errors"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// What one expression may be, and may use.
const (
	maxSource  = 4000
	maxNesting = 64
	maxRegex   = 500
	// maxCost counts about one for each operation, and one for each bytesPerCost of text.
	maxCost      = 1_000_000
	bytesPerCost = 64
	maxBytes     = 16 << 20
	// maxTime backs up the counts.
	maxTime = 5 * time.Second
)

var (
	errTooCostly = errors.New("it needs more work than an expression may do")
	errTooLarge  = errors.New("its value is larger than 16 MiB")
)

func programOptions() []cel.ProgramOption {
	return []cel.ProgramOption{
		cel.CustomDecoratorV2(mixNumbers), cel.CustomDecoratorV2(boundComparisons),
		cel.InterruptCheckFrequency(1), cel.CostTracking(bySize{}), cel.CostLimit(maxCost),
	}
}

func overLimit(err error) bool {
	_, cancelled := errors.AsType[interpreter.EvalCancelledError](err)
	return cancelled
}

// bySize prices a call by its operands. CEL prices by the types that it knew when it compiled, and of JSON it knows none.
type bySize struct{}

func (bySize) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	if function == overloads.Matches {
		return nil
	}
	cost := uint64(1)
	for _, v := range args {
		cost += textCost(v)
	}
	switch function {
	case operators.Equals, operators.NotEquals, operators.In:
		cost += comparisonCost(function, args[0], args[1])
	case operators.Add:
		cost += itemCost(args[1])
	case "join":
		cost += itemCost(args[0])
	case "split":
		cost += itemCost(result)
	}
	return new(cost + textCost(result))
}

func textCost(v ref.Val) uint64 {
	switch v := v.(type) {
	case types.String:
		return uint64(len(v) / bytesPerCost)
	case types.Bytes:
		return uint64(len(v) / bytesPerCost)
	}
	return 0
}

func itemCost(v ref.Val) uint64 {
	if list, ok := v.(traits.Lister); ok {
		return uint64(list.Size().(types.Int))
	}
	return 0
}

// boundComparisons looks before it compares, since a few operations can nest a list in itself a billion times over.
func boundComparisons(i interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	call, ok := i.(interpreter.InterpretableCall)
	if !ok || comparisons[call.Function()] == nil {
		return i, nil
	}
	return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), func(args ...ref.Val) ref.Val {
		if comparisonCost(call.Function(), args[0], args[1]) > maxCost {
			return types.WrapErr(errTooCostly)
		}
		return comparisons[call.Function()](args[0], args[1])
	}), nil
}

var comparisons = map[string]func(a, b ref.Val) ref.Val{
	operators.Equals:    types.Equal,
	operators.NotEquals: func(a, b ref.Val) ref.Val { return types.Bool(types.Equal(a, b) != types.True) },
	operators.In:        func(a, b ref.Val) ref.Val { return operation(traits.Container.Contains)(b, a) },
}

func comparisonCost(function string, a, b ref.Val) uint64 {
	if function == operators.In && b.Type() == types.ListType || function != operators.In && a.Type() == b.Type() {
		return weigh(b, 0)
	}
	return 0
}

// weigh adds all that a value holds to sum, and stops once that is past maxCost.
func weigh(v ref.Val, sum uint64) uint64 {
	sum += 1 + textCost(v)
	if optional, ok := v.(*types.Optional); ok && optional.HasValue() {
		return weigh(optional.GetValue(), sum)
	}
	if group, ok := v.(traits.Iterable); ok {
		for items := group.Iterator(); sum <= maxCost && items.HasNext() == types.True; {
			item := items.Next()
			if object, ok := v.(traits.Mapper); ok {
				item = object.Get(item)
			}
			sum = weigh(item, sum)
		}
	}
	return sum
}
