package gateway

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"skillyard/internal/fault"
	"skillyard/internal/schema"
)

// Runnable is a version made ready to call. It is shared between calls.
type Runnable struct {
	VersionID int64
	Program
	Input, Output *schema.Schema
	Marks         Marks
}

// Content names what runs. Unlike a version's id, it changes when a draft is replaced.
type Content struct {
	VersionID int64
	Digest    string
}

// Content is the key for whatever is kept about this version.
func (r *Runnable) Content() Content { return Content{r.VersionID, r.Digest} }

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
	marks := Marks{schema.MarksOf(program.Manifest.InputSchema), schema.MarksOf(program.Manifest.OutputSchema)}
	return &Runnable{VersionID: versionID, Program: program, Input: input, Output: output, Marks: marks}, nil
}

// Classify gives a reply its final outcome, from the output schema and the skill's failure codes.
func (r *Runnable) Classify(reply Reply) Reply {
	switch reply.Outcome {
	case Succeeded:
		if err := r.checkOutput(reply.Data); err != nil {
			reply.Outcome, reply.Err, reply.Native = Failed, err, nil
		}
	case Pending:
		if err := r.checkPending(reply.TaskID); err != nil {
			reply.Outcome, reply.Err = Failed, err
		}
	case Refused:
		if matchesAny(r.Manifest.FailureCodes, reply.Err.Code) {
			reply.Outcome, reply.ownCode = Failed, reply.Err.Code
			reply.Err = fault.New(fault.SkillFailed, "The skill failed with %s: %s", reply.Err.Code, reply.Err.Message)
		}
	}
	return reply
}

func (r *Runnable) checkOutput(data []byte) *fault.Error {
	output, err := schema.Decode(data)
	if err != nil {
		return withDetails(fault.SkillFailed, "The skill's answer cannot be read", []fault.Detail{{Message: "it " + err.Error()}})
	}
	if details := r.Output.Validate(output); len(details) > 0 {
		return withDetails(fault.SchemaMismatch, "The skill's answer broke its own schema", details)
	}
	return nil
}

func (r *Runnable) checkPending(taskID string) *fault.Error {
	const maxTaskID = 255
	switch {
	case r.Manifest.Durable():
	case r.Manifest.Limits.MaxPendingSec == 0:
		return fault.New(fault.SkillFailed, "The skill answered pending, but has no callback: its manifest sets no runtime_constraints.max_pending_sec.")
	case strings.TrimSpace(taskID) == "" || utf8.RuneCountInString(taskID) > maxTaskID:
		return fault.New(fault.SkillFailed, "The skill answered pending without a task_id of 1 to %d characters.", maxTaskID)
	}
	return nil
}

// matchesAny reports whether a code fits one of these patterns, in which "*" is any run of characters.
func matchesAny(patterns []string, code fault.Code) bool {
	return code != "" && slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, string(code))
		return matched
	})
}
