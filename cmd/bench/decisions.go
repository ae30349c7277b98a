package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
)

// organisation has 1,000 teams, 100 custom roles and 10,000 people in three teams each. Half of all seats have a custom role.
const organisation = `
INSERT INTO teams (slug, name, created_at) SELECT 'team-' || n, 'Team ' || n, now() FROM generate_series(1, 1000) n;
INSERT INTO roles (name, kind, description, actions)
	SELECT 'custom-' || n, 'team', '', '["billing.read", "calls.read", "catalog.read_unlisted", "skill.call", "skill.publish", "team.read"]' FROM generate_series(0, 99) n;
INSERT INTO users (email, name, role, password_hash, created_at)
	SELECT 'person-' || n || '@example.com', 'Person ' || n, CASE WHEN n % 50 = 0 THEN 'auditor' ELSE '' END, '', now() FROM generate_series(1, 10000) n;
INSERT INTO memberships (team_id, user_id, role, created_at)
	SELECT t.id, u.id, CASE WHEN (u.id + k) % 2 = 0 THEN 'custom-' || (u.id / 2 + k) % 100 ELSE (ARRAY['owner', 'maintainer', 'member'])[k] END, now()
	FROM users u CROSS JOIN generate_series(1, 3) k JOIN teams t ON t.slug = 'team-' || (u.id + 331 * k) % 1000 + 1 WHERE u.email LIKE 'person-%';
ANALYZE`

// decisions times the server's own policy, in this process, on people as the server reads them at authentication.
func decisions(ctx context.Context, r *rig, o options) error {
	return r.install(ctx, o, "decisions", func(in installation) error {
		if _, err := in.database.Pool.Exec(ctx, organisation); err != nil {
			return err
		}
		tx := in.database.Read(ctx)
		var users []identity.User
		if err := tx.Find(&users, "email LIKE 'person-%'").Error; err != nil {
			return err
		}
		people, began := make([]authz.Actor, len(users)), time.Now()
		for i, user := range users {
			var err error
			if people[i], err = core.PersonActor(tx, user); err != nil {
				return err
			}
		}
		fmt.Printf("%d people in 1,000 teams. Reading one's roles, once after a change, takes %s.\n", len(people), (time.Since(began) / time.Duration(len(people))).Round(time.Microsecond))
		policy, err := authz.Load()
		if err != nil {
			return err
		}
		timeDecisions("from cold", policy, people)
		timeDecisions("warm", policy, people)
		return nil
	})
}

// timeDecisions asks about any action, in one of the person's own teams three times out of four.
func timeDecisions(state string, policy *authz.Policy, people []authz.Actor) {
	took, actions, random := make([]time.Duration, 500_000), authz.Actions(), rand.New(rand.NewPCG(1, 1))
	var total time.Duration
	allowed := 0
	for i := range took {
		person, teamID := people[random.IntN(len(people))], 1+random.Int64N(1000)
		if seat := random.IntN(4); seat < len(person.Teams) {
			teamID = person.Teams[seat].TeamID
		}
		action, began := actions[random.IntN(len(actions))], time.Now()
		_, err := policy.Authorize(person, action, authz.Team(teamID))
		took[i] = time.Since(began)
		if total += took[i]; err == nil {
			allowed++
		}
	}
	slices.Sort(took)
	fmt.Printf("%-10s %d decisions, %d%% allowed: mean %s, p50 %s, p99 %s (the aim is under 50µs)\n",
		state, len(took), 100*allowed/len(took), total/time.Duration(len(took)), took[len(took)/2], took[len(took)*99/100])
}
