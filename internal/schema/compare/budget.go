package compare

const (
	maxSteps = 3_000_000
	maxDepth = 500
)

// overBudget is the panic that abandons a comparison.
type overBudget struct{}

// budget counts work, not time, so that a verdict does not depend on the machine.
type budget struct{ steps, depth int }

func (b *budget) spend(steps int) {
	if b.steps += steps; b.steps > maxSteps {
		panic(overBudget{})
	}
}

// descend counts a level of recursion, until the function that it returns is called.
func (b *budget) descend() func() {
	b.spend(1)
	if b.depth++; b.depth > maxDepth {
		panic(overBudget{})
	}
	return func() { b.depth-- }
}
