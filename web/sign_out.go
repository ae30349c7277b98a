package web

func signOut(v *visit) error {
	if err := v.app.Accounts.SignOut(v.ctx, v.actor, v.cookie(sessionCookie)); err != nil {
		return err
	}
	v.dropCookie(sessionCookie)
	return v.goTo("/sign-in")
}
