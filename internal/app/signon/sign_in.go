package signon

import (
	"context"
	"crypto/subtle"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/openid"
	"skillyard/internal/secrets"
	"skillyard/internal/text"
)

const (
	// ReturnPath is where the provider sends a browser back to.
	ReturnPath = "/sign-in/callback"
	// FlowLifetime is how long someone has to sign in at the provider.
	FlowLifetime = 15 * time.Minute
	// SessionLifetime is short, since the provider's word on someone is heard only when they sign in.
	SessionLifetime = 12 * time.Hour

	flowLabel = "sign-on flow"
	// maxNext keeps a ticket under a browser's 4 KiB for a cookie.
	maxNext = 1500
)

// Departure is someone leaving for the provider.
type Departure struct {
	RedirectURI string
	// Next is the page that they want, and Invitation the token of the link that brought them, if any.
	Next, Invitation string
}

// ticket is a sign-in under way. The browser keeps it, sealed, so any replica can finish it and no other browser can.
type ticket struct {
	openid.Flow
	Next       []byte
	Invitation string
	Revision   string
	Expires    time.Time
}

// Begin returns the provider's address, and a ticket for the browser to bring back.
func (s *Service) Begin(ctx context.Context, d Departure) (address, sealed string, err error) {
	p, err := s.current(ctx)
	if err != nil {
		return "", "", err
	}
	provider, err := s.reach(ctx, p)
	if err != nil {
		return "", "", err
	}
	t := ticket{Flow: openid.NewFlow(d.RedirectURI), Revision: p.Revision, Expires: s.Clock.Now().Add(FlowLifetime)}
	if len(d.Next)+len(d.Invitation) <= maxNext {
		t.Next, t.Invitation = []byte(d.Next), d.Invitation
	}
	plain, err := json.Marshal(t)
	return provider.SignInURL(clientOf(p), t.Flow), base64.RawURLEncoding.EncodeToString(s.config.FlowKeys.Seal(plain, flowLabel)), err
}

// Return is someone coming back from the provider.
type Return struct {
	Ticket, State, Code string
	// Error is the provider's code for a refusal.
	Error string
}

// Outcome is how a sign-in ended. Next is set even if it failed.
type Outcome struct {
	Session, Next string
	// NeedsPassword means that the account is theirs once they have signed in with its password.
	NeedsPassword bool
}

// Finish signs in the person whom the provider vouches for. visitor is who is signed in already, or holds just an address.
func (s *Service) Finish(ctx context.Context, visitor authz.Actor, back Return) (out Outcome, err error) {
	p, err := s.current(ctx)
	if err != nil {
		return out, err
	}
	t := s.open(back.Ticket)
	out.Next = string(t.Next)
	// This is not audited: it is a stale tab or a reload, and names nobody.
	if !s.Clock.Now().Before(t.Expires) || t.Revision != p.Revision || subtle.ConstantTimeCompare([]byte(t.State), []byte(back.State)) != 1 {
		return out, fault.New(fault.Unauthenticated, "This sign-in took too long, or began in another browser or tab. Try again.")
	}
	person, err := s.redeem(ctx, p, t, back)
	if err == nil {
		a := arrival{Person: person, provider: p, visitor: visitor, invitation: t.Invitation}
		out.Session, err = s.admit(ctx, &a)
		out.NeedsPassword = a.needsPassword
	}
	if err != nil {
		s.RecordFailedSignIn(ctx, text.Clip(person.Email, maxReason), visitor.Address, err)
	}
	return out, err
}

// open returns the zero ticket, which has expired, for anything that we did not seal.
func (s *Service) open(sealed string) (t ticket) {
	data, _ := base64.RawURLEncoding.DecodeString(sealed)
	if plain, err := s.config.FlowKeys.Open(data, flowLabel); err != nil || json.Unmarshal(plain, &t) != nil {
		return ticket{}
	}
	return t
}

func (s *Service) redeem(ctx context.Context, p identity.Provider, t ticket, back Return) (person openid.Person, err error) {
	if back.Error != "" || back.Code == "" {
		return person, fault.New(fault.Unauthenticated, "The provider did not sign you in (%s).", text.Clip(back.Error, maxName))
	}
	provider, err := s.reach(ctx, p)
	if err != nil {
		return person, err
	}
	client := clientOf(p)
	if p.HasSecret {
		secret, err := secrets.Kept(s.DB.Read(ctx), s.config.SecretKeys, secretLabel)
		if err != nil {
			return person, fmt.Errorf("opening the secret of the single sign-on client: %w", err)
		}
		client.Secret = string(secret)
	}
	if person, err = provider.Redeem(ctx, client, t.Flow, back.Code); err != nil {
		// The cause can name inner addresses, so it goes to the log alone.
		s.Log.WarnContext(ctx, "a single sign-on failed", "error", text.Clip(err.Error(), maxValue))
		return person, fault.New(fault.Unauthenticated, "The provider's answer could not be used: %s. If it happens again, tell an administrator.", openid.Reason(err))
	}
	if _, err := text.Required("subject", person.Subject, maxValue); err != nil {
		return person, err
	}
	if person.Email == "" || !person.EmailVerified {
		return person, fault.New(fault.Forbidden, "The provider has not verified your mail address. Verify it there, then try again.")
	}
	email, err := identity.CleanEmail(person.Email)
	if err == nil {
		person.Email = email
	}
	return person, err
}
