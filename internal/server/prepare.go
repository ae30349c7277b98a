package server

import (
	"context"
	"fmt"
	"strings"

	"skillyard/internal/app"
	"skillyard/internal/authz"
)

// prepare makes the installation ready for its first request, and returns what to tell the operator.
func (s *Server) prepare(ctx context.Context, deps app.Deps) (string, error) {
	var welcome strings.Builder
	address := deps.PublicURL
	fmt.Fprintf(&welcome, "\nSkillyard is at %s\n", address)

	if err := s.App.Billing.Configure(ctx, authz.System(), s.settings.Currency, s.settings.BillingZone); err != nil {
		return "", err
	}
	if s.settings.Demo {
		announcement, err := s.startDemo(ctx, deps, address)
		if err != nil {
			return "", err
		}
		welcome.WriteString(announcement)
	}
	if s.settings.AdminToken != "" {
		if err := s.App.Accounts.InstallAdminToken(ctx, s.settings.AdminToken); err != nil {
			return "", err
		}
	}
	token, err := s.App.Accounts.NewSetUpLink(ctx)
	if err != nil {
		return "", err
	}
	if token != "" {
		fmt.Fprintf(&welcome, "\nMake the first administrator with this one-time link:\n\n  %s/setup/%s\n", address, token)
	}

	if err := s.App.Sandbox.Err(); err != nil {
		fmt.Fprintf(&welcome, "\nPython skills are refused. %v\n", err)
	} else if s.App.Sandbox.Off() {
		welcome.WriteString("\nThe sandbox is off: skills' code runs with this server's own rights.\n")
	}
	return welcome.String() + "\n", nil
}
