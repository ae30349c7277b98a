package gate

import (
	"context"
	"errors"

	"skillyard/internal/manifest"
	"skillyard/internal/runner"
	"skillyard/internal/runner/wasm"
)

// checkModule compiles a WebAssembly skill, which also leaves it ready for its first call.
func (t trial) checkModule(ctx context.Context, skill *manifest.Skill) (fit bool, err error) {
	runnable, err := runner.Unpublished(*skill)
	if err == nil {
		err = t.runners.WASM.Warm(ctx, &runnable.Program)
	}
	if unfit, ok := errors.AsType[*wasm.Unfit](err); ok {
		skill.Findings = append(skill.Findings, skill.Finding(manifest.Error, "module", "/module", unfit.Reason, unfit.Fix))
		return false, nil
	}
	return err == nil, err
}
