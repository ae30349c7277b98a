package accounts

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

const operatorTokenName = "--admin-token"

// InstallAdminToken makes token an administrator's, in place of the one given at an earlier start.
func (s *Service) InstallAdminToken(ctx context.Context, token string) error {
	return s.Change(ctx, authz.System(), func(ch *core.Change) error {
		if err := ch.Lock(adminsLock); err != nil {
			return err
		}
		operator, err := ensureOperator(ch)
		if err != nil {
			return err
		}
		known, err := identity.CredentialFor(ch.Tx, token)
		switch {
		case err == nil && known.UserID != nil && *known.UserID == operator.ID:
			return nil
		case err == nil:
			return fault.New(fault.Conflict, "The --admin-token is already someone else's key or token. Choose a new one.")
		case !fault.Is(err, fault.NotFound):
			return err
		}
		if err := identity.DeleteTokensNamed(ch.Tx, operator.ID, operatorTokenName); err != nil {
			return err
		}
		record := identity.Credential{Kind: identity.PersonalToken, Name: operatorTokenName, UserID: &operator.ID, CreatedAt: ch.Now}
		if err := identity.Adopt(ch.Tx, &record, token); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "token.create", Target: operator.Email, After: audit.Fields{"name": record.Name}})
	})
}

func ensureOperator(ch *core.Change) (identity.User, error) {
	operator, err := identity.UserByEmail(ch.Tx, identity.OperatorEmail)
	if err == nil {
		return operator, changeRole(ch, operator, authz.Admin)
	}
	if !fault.Is(err, fault.NotFound) {
		return operator, err
	}
	if operator, err = identity.CreateOperator(ch.Tx, authz.Admin, ch.Now); err != nil {
		return operator, err
	}
	return operator, ch.Audit(userCreated(operator))
}
