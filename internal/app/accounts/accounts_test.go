package accounts_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/accounts"
	"skillyard/internal/app/core"
	"skillyard/internal/app/teams"
	"skillyard/internal/authz"
	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/fault"
)

const password = "a long enough password"

type fixture struct {
	*accounts.Service
	teams *teams.Service
	now   *clock.Manual
	admin authz.Actor
}

func newcomer(email string) accounts.Newcomer {
	return accounts.Newcomer{Email: email, Name: "Someone", Password: password}
}

func setUp(t *testing.T) fixture {
	policy, err := authz.Load()
	require.NoError(t, err)
	f := fixture{now: clock.At(time.Now())}
	c := &core.Core{DB: dbtest.Open(t), Clock: f.now, Policy: policy}
	f.Service, f.teams = accounts.New(c), teams.New(c)

	earlier, err := f.NewSetUpLink(t.Context())
	require.NoError(t, err)
	link, err := f.NewSetUpLink(t.Context())
	require.NoError(t, err)
	session, err := f.SetUp(t.Context(), link, accounts.SetUpForm{Newcomer: newcomer("Admin@Example.com")})
	require.NoError(t, err)
	for _, used := range []string{link, earlier} {
		_, err = f.SetUp(t.Context(), used, accounts.SetUpForm{Newcomer: newcomer("second@example.com")})
		require.True(t, fault.Is(err, fault.NotFound), err)
	}
	f.admin, err = f.AuthenticateSession(t.Context(), session)
	require.NoError(t, err)
	return f
}

func TestSignInIsThrottledEvenForTheRightPassword(t *testing.T) {
	f := setUp(t)
	for _, email := range []string{"admin@example.com", "nobody@example.com"} {
		for range 5 {
			_, err := f.SignIn(t.Context(), email, "wrong", "192.0.2.1")
			require.EqualError(t, err, "The address or the password is wrong.")
		}
		_, err := f.SignIn(t.Context(), email, password, "192.0.2.2")
		require.True(t, fault.Is(err, fault.RateLimited), err)
	}
	f.now.Advance(10 * time.Minute)
	_, err := f.SignIn(t.Context(), " ADMIN@example.com ", password, "192.0.2.1")
	require.NoError(t, err)
}

func TestASessionEndsBySignOutAgeOrANewPassword(t *testing.T) {
	f := setUp(t)
	for _, end := range []func(session string){
		func(session string) { require.NoError(t, f.SignOut(t.Context(), f.admin, session)) },
		func(string) { f.now.Advance(accounts.SessionLifetime) },
		func(string) {
			_, err := f.ChangePassword(t.Context(), f.admin, password, password+"!")
			require.NoError(t, err)
		},
	} {
		session, err := f.SignIn(t.Context(), f.admin.Email, password, "")
		require.NoError(t, err)
		_, err = f.AuthenticateSession(t.Context(), session)
		require.NoError(t, err)
		_, err = f.AuthenticateBearer(t.Context(), session)
		require.True(t, fault.Is(err, fault.Unauthenticated), "a session is not a token")
		end(session)
		_, err = f.AuthenticateSession(t.Context(), session)
		require.True(t, fault.Is(err, fault.Unauthenticated), err)
	}
}

func TestAnInvitationWorksOnceAndTakesOverNoAccount(t *testing.T) {
	f := setUp(t)
	ctx := t.Context()
	_, err := f.teams.Create(ctx, f.admin, "ops", "Operations")
	require.NoError(t, err)
	_, _, err = f.CreatePerson(ctx, f.admin, "finance@example.com", "Finance", authz.Finance)
	require.NoError(t, err)
	_, open, err := f.teams.Invite(ctx, f.admin, "ops", "", authz.Owner)
	require.NoError(t, err)
	_, named, err := f.teams.Invite(ctx, f.admin, "ops", "named@example.com", authz.Member)
	require.NoError(t, err)

	_, _, err = f.JoinAsNewcomer(ctx, open, newcomer("finance@example.com"))
	require.True(t, fault.Is(err, fault.Conflict), err)
	_, _, err = f.JoinAsNewcomer(ctx, named, newcomer("other@example.com"))
	require.True(t, fault.Is(err, fault.Forbidden), err)

	_, session, err := f.JoinAsNewcomer(ctx, open, newcomer("other@example.com"))
	require.NoError(t, err)
	owner, err := f.AuthenticateSession(ctx, session)
	require.NoError(t, err)
	require.Equal(t, authz.Owner, owner.Teams[0].Role)
	_, err = f.Join(ctx, f.admin, open)
	require.True(t, fault.Is(err, fault.NotFound), err)
	f.now.Advance(7 * 24 * time.Hour)
	_, err = f.Invitation(ctx, named)
	require.True(t, fault.Is(err, fault.NotFound), err)

	_, wayBack, err := f.teams.Invite(ctx, owner, "ops", "", authz.Owner)
	require.NoError(t, err)
	require.ErrorContains(t, f.teams.RemoveMember(ctx, owner, "ops", owner.Email), "last owner")
	_, err = f.teams.SetMember(ctx, f.admin, "ops", f.admin.Email, authz.Owner)
	require.NoError(t, err)
	require.NoError(t, f.teams.RemoveMember(ctx, f.admin, "ops", owner.Email))
	_, err = f.Invitation(ctx, wayBack)
	require.True(t, fault.Is(err, fault.NotFound), "a removed owner's invitations end")
	_, err = f.SetRole(ctx, f.admin, f.admin.Email, "")
	require.ErrorContains(t, err, "last administrator")
}

func TestNoSecretIsStoredAsItWasGiven(t *testing.T) {
	f := setUp(t)
	ctx := t.Context()
	_, err := f.teams.Create(ctx, f.admin, "ops", "Operations")
	require.NoError(t, err)
	_, key, err := f.teams.CreateAgent(ctx, f.admin, "ops", "agent", 0)
	require.NoError(t, err)
	_, token, err := f.CreateToken(ctx, f.admin, f.admin.Email, "token", 0)
	require.NoError(t, err)
	_, link, err := f.teams.Invite(ctx, f.admin, "ops", "", authz.Member)
	require.NoError(t, err)

	var dump string
	require.NoError(t, f.DB.Tx(ctx, func(tx db.Tx) error {
		require.NoError(t, tx.Exec("SET LOCAL bytea_output = 'escape'").Error)
		return tx.Raw(`SELECT concat((SELECT json_agg(t) FROM users t), (SELECT json_agg(t) FROM credentials t),
			(SELECT json_agg(t) FROM links t), (SELECT json_agg(t) FROM audit_entries t))`).Scan(&dump).Error
	}))
	require.Contains(t, dump, "$argon2id$")
	for _, secret := range []string{password, key, token, link} {
		require.NotContains(t, dump, secret)
	}
}
