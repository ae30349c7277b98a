package publishing

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/gate"
)

func (t teamView) Access(ctx context.Context) (gate.Access, error) {
	tx := t.DB.Read(ctx)
	team, err := authz.AccessOf(tx, t.teamID)
	if err != nil {
		return gate.Access{}, err
	}
	access := gate.Access{Roles: []string{authz.AgentRole}, Barred: team.Barred}
	roles, err := t.Policy.Roles(tx)
	for _, role := range roles {
		access.Roles = append(access.Roles, role.Name)
	}
	return access, err
}
