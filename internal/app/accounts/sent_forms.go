package accounts

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/identity"
)

// ClaimForm reports whether the actor is sending the form with this token for the first time, on any replica.
func (s *Service) ClaimForm(ctx context.Context, actor authz.Actor, token string) (first bool, err error) {
	return identity.ClaimForm(s.DB.Read(ctx), actor.UserID, token, s.Clock.Now())
}

// ReleaseForm undoes ClaimForm for a form that was refused.
func (s *Service) ReleaseForm(ctx context.Context, actor authz.Actor, token string) error {
	return identity.ReleaseForm(s.DB.Read(ctx), actor.UserID, token)
}

// ForgetOldForms drops the tokens that have outlived the session in which they were sent.
func (s *Service) ForgetOldForms(ctx context.Context) error {
	return identity.ForgetForms(s.DB.Read(ctx), s.Clock.Now().Add(-SessionLifetime))
}
