package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/egress"
	"skillyard/internal/identity"
	"skillyard/internal/openid"
)

func (e *examination) signOn(ctx context.Context, database *db.DB) {
	provider, err := identity.GetProvider(database.Read(ctx))
	if err != nil {
		e.problem("sign-on", Failed, err, "Connect as the user who owns Skillyard's tables.")
		return
	}
	if !provider.Exists() {
		e.note("sign-on", Off, "People sign in with passwords. An administrator can set up single sign-on in the portal.")
		return
	}
	guard, err := egress.Parse(e.AllowEgress)
	if err != nil {
		e.note("sign-on", Off, "Not checked: --allow-egress cannot be read.")
		return
	}
	if _, err := openid.Discover(ctx, guard.Transport(), time.Now, provider.Issuer); err != nil {
		fix := "See that the provider is up, and in --allow-egress if its address is private. If it has moved, change the issuer in the portal."
		if provider.PasswordsOff {
			fix += " Passwords are off, so nobody can sign in: `skillyard recover-admin` lets an administrator back in."
		}
		e.problem("sign-on", Failed, fmt.Sprintf("The issuer %s cannot be used: %s", provider.Issuer, strings.TrimSpace(err.Error())), fix)
		return
	}
	e.note("sign-on", OK, "%s answers, and offers what is needed. Only a sign-in tries the client's id and secret.", provider.Issuer)
	if e.PublicURL == "" {
		e.problem("sign-on", Warning, "With no --public-url, the provider may be given a redirect address that it does not know.", publicURLFix)
	}
}
