package gateway

import (
	"fmt"

	"skillyard/internal/schema"
)

// Prepare compiles a version's schemas.
func Prepare(versionID int64, program Program) (*Runnable, error) {
	input, err := schema.Compile(program.Manifest.InputSchema)
	if err != nil {
		return nil, fmt.Errorf("input schema of %s: %w", program.Manifest.Name, err)
	}
	output, err := schema.Compile(program.Manifest.OutputSchema)
	if err != nil {
		return nil, fmt.Errorf("output schema of %s: %w", program.Manifest.Name, err)
	}
	return &Runnable{VersionID: versionID, Program: program, Input: input, Output: output}, nil
}
