package gate

import (
	"context"
	"fmt"
	"slices"

	"skillyard/internal/authz"
	"skillyard/internal/manifest"
	"skillyard/internal/steps"
)

// checkWaits finds the steps that could never be waited for, and the settings that a workflow cannot honour.
func (in *inspection) checkWaits(ctx context.Context, skill *manifest.Skill, versions steps.Versions) (findings manifest.Findings, err error) {
	m := skill.Manifest
	for i, step := range m.Steps {
		if known := versions[step.Skill]; len(known) > 0 && !slices.ContainsFunc(known, func(v *manifest.Manifest) bool { return !v.AnswersLater() }) {
			findings = append(findings, skill.Finding(manifest.Error, "step-answers-later", fmt.Sprintf("/steps/%d/skill", i),
				step.Skill+" may answer later, so a step cannot wait for it.", "Have callers call it directly or, if it is a workflow, copy its steps."))
		}
	}
	if !m.Durable() {
		return findings, nil
	}
	for _, setting := range []struct {
		given         bool
		pointer, what string
	}{
		{m.Limits.MaxRetries > 0, "/runtime_constraints/max_retries", "retried"},
		{m.Limits.CacheTTLSec > 0, "/runtime_constraints/cache_ttl_sec", "cached"},
		{m.Fallback.Skill != "", "/fallback_skill", "answered by another skill"},
		{m.Fallback.Strategy != "" || len(m.Fallback.Data) > 0, "/circuit_breaker", "answered by a fallback"},
	} {
		if setting.given {
			findings = append(findings, skill.Finding(manifest.Error, "workflow-setting", setting.pointer,
				"A run with an approval is never "+setting.what+".", "Remove this, or set it on the skills that the steps call."))
		}
	}
	roles, err := in.checkApprovers(ctx, skill)
	return append(findings, roles...), err
}

func (in *inspection) checkApprovers(ctx context.Context, skill *manifest.Skill) (findings manifest.Findings, err error) {
	var access Access
	if in.Catalogue != nil {
		if access, err = in.Catalogue.Access(ctx); err != nil {
			return nil, err
		}
	}
	for i, step := range skill.Manifest.Steps {
		pointer := fmt.Sprintf("/steps/%d/approval/role", i)
		switch role := authz.FoldRole(step.Approval.Role); {
		case role == authz.AgentRole:
			findings = append(findings, skill.Finding(manifest.Error, "approval-role", pointer, "An agent cannot approve.", "Name a role that people hold, such as owner."))
		case role != "" && in.Catalogue != nil && !slices.Contains(access.Roles, role):
			findings = append(findings, skill.Finding(manifest.Warning, "unknown-role", pointer,
				fmt.Sprintf("There is no role %q, so only administrators can approve.", role), fmt.Sprintf("The nearest is %q.", manifest.Nearest(role, access.Roles))))
		}
	}
	return findings, nil
}
