package cli

import (
	"context"
	"os"
	"strings"

	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

// ownVariables is a gate.Supplier that stands the author's environment in for a team's secrets.
// It says what it passes on, since the skill may be someone else's.
func (t Terminal) ownVariables(_ context.Context, m *manifest.Manifest) (*gateway.Environment, []string, error) {
	if len(m.EnvVars) == 0 {
		return nil, nil, nil
	}
	environment := &gateway.Environment{Variables: map[string]string{}}
	var unset []string
	for _, name := range m.EnvVars {
		if value := os.Getenv(name); value == "" {
			unset = append(unset, name)
		} else {
			environment.Variables[name], environment.Secret = value, append(environment.Secret, name)
		}
	}
	if len(unset) > 0 {
		return nil, []string{"No value is set for " + strings.Join(unset, ", ") + ": export one in the shell that runs this command."}, nil
	}
	t.note("%s gets %s from your environment.", m.Name, strings.Join(m.EnvVars, ", "))
	return environment, nil, nil
}
