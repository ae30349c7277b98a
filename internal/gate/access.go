package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/manifest"
)

// Access is what the installation says about who may use what.
type Access struct {
	// Roles are the names that allowed_roles can match.
	Roles []string
	// Barred are the data classifications that the publishing team may not use.
	Barred []string
}

func (in *inspection) checkAccess(ctx context.Context, skill *manifest.Skill) (findings manifest.Findings, err error) {
	if in.Catalogue == nil {
		return nil, nil
	}
	access, err := in.Catalogue.Access(ctx)
	if err != nil {
		return nil, err
	}
	security := skill.Manifest.Security
	if slices.Contains(access.Barred, string(security.Classification)) {
		findings = append(findings, skill.Finding(manifest.Error, "classification-barred", "/security_policy/data_classification",
			fmt.Sprintf("This team may not use %s data.", security.Classification), "Ask an administrator to allow it, or publish for a team that may."))
	}
	for i, role := range security.AllowedRoles {
		if !slices.ContainsFunc(access.Roles, func(known string) bool { return strings.EqualFold(known, role) }) {
			findings = append(findings, skill.Finding(manifest.Warning, "unknown-role", fmt.Sprintf("/security_policy/allowed_roles/%d", i),
				fmt.Sprintf("There is no role %q, so it lets nobody in.", role), "Check its spelling, or ask an administrator to make it as a named role."))
		}
	}
	return findings, nil
}
