package accounts

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
)

// resetLifetime is how long a link works that its person asked for, or that recovers an administrator.
const resetLifetime = time.Hour

// PasswordMail is a queued job. It holds no secret: the link is made at the moment of sending.
type PasswordMail struct {
	// UserID is zero for an address that has no account.
	UserID int64 `json:"user"`
	// InvitedBy is the person who made the account, or zero if the link was asked for.
	InvitedBy int64     `json:"invited_by,omitempty"`
	Address   string    `json:"address"`
	AskedAt   time.Time `json:"asked_at"`
}

// Kind implements queue.Job.
func (PasswordMail) Kind() string { return "password_mail" }

// CheckResets says why nobody can ask for a password link here, if that is so.
func (s *Service) CheckResets(ctx context.Context) error {
	if err := identity.NeedPasswords(s.DB.Read(ctx)); err != nil {
		return err
	}
	if !s.SendsMail {
		return fault.New(fault.Conflict, "This installation has no mail server, so it cannot send you a link. Ask an administrator to make you one under People.")
	}
	return nil
}

// AskForReset has a password link mailed. It does the same work, and gives the same answer, whether or
// not the address has an account. address is where the request came from.
func (s *Service) AskForReset(ctx context.Context, email, address string) error {
	if err := s.CheckResets(ctx); err != nil {
		return err
	}
	email, err := identity.CleanEmail(email)
	if err != nil {
		return err
	}
	if err := identity.CountReset(s.DB.Read(ctx), email, address, s.Clock.Now()); err != nil {
		return err
	}
	return s.QuietChange(ctx, authz.Actor{Address: address}, func(ch *core.Change) error {
		user, err := identity.UserByEmail(ch.Tx, email)
		if err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
		if err := ch.Enqueue(PasswordMail{UserID: user.ID, Address: address, AskedAt: ch.Now}); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "password.ask", Target: user.Email})
	})
}

// MailPasswordLink is the worker of PasswordMail. A link that send did not take is withdrawn.
func (s *Service) MailPasswordLink(ctx context.Context, job PasswordMail, send func(context.Context, notify.Mail) error) error {
	var link identity.Link
	var mail notify.Mail
	err := s.QuietChange(ctx, authz.System(), func(ch *core.Change) error {
		user, wanted, err := job.recipient(ch)
		if err != nil || !wanted {
			return err
		}
		link = identity.Link{Purpose: identity.ChoosePassword, Email: user.Email, CreatedAt: ch.Now}
		if job.InvitedBy == 0 {
			link.ExpiresAt = ch.Now.Add(resetLifetime)
		}
		token, err := identity.CreateLink(ch.Tx, &link)
		if err != nil {
			return err
		}
		mail = job.letter(user, s.PublicURL, token, link.ExpiresAt)
		return ch.Audit(audit.Event{Action: "password.link", Target: user.Email, After: audit.Fields{"by": "mail", "expires_at": link.ExpiresAt}})
	})
	if err != nil || mail.To == "" {
		return err
	}
	if err = send(ctx, mail); err != nil {
		if stuck := s.DB.Read(context.WithoutCancel(ctx)).Delete(&link).Error; stuck != nil {
			s.Log.WarnContext(ctx, "a password link that was not sent stays until it expires", "error", stuck)
		}
	}
	return err
}

func (job PasswordMail) recipient(ch *core.Change) (user identity.User, wanted bool, err error) {
	// After an hour's delay nobody is waiting for the link, and it would only alarm them.
	if job.UserID == 0 || job.InvitedBy == 0 && ch.Now.Sub(job.AskedAt) > resetLifetime {
		return user, false, nil
	}
	if user, err = identity.UserByID(ch.Tx, job.UserID); err != nil {
		return user, false, err
	}
	off, err := identity.PasswordsOff(ch.Tx)
	if err != nil || off || user.DeactivatedAt != nil || user.Email == identity.OperatorEmail {
		return user, false, err
	}
	// A first password would outlive their account at the provider.
	onlySignOn, err := identity.OnlySignsOn(ch.Tx, user)
	return user, !onlySignOn, err
}

func (job PasswordMail) letter(user identity.User, origin, token string, expiresAt time.Time) notify.Mail {
	mail := notify.Mail{ID: uuid.NewString(), To: user.Email, Subject: "Your Skillyard account is ready"}
	opening, closing := "An account was made for you", "If the link has expired, ask for another at "+origin+"/forgot-password"
	if job.InvitedBy == 0 {
		mail.Subject = "Reset your Skillyard password"
		opening, closing = "Someone at "+job.Address+" asked to reset your password", "If that was not you, do nothing: your password stays as it is."
	}
	mail.Text = fmt.Sprintf("%s on Skillyard. Choose a password for %s here:\n\n%s/password/%s\n\nThe link works once, until %s.\n%s\n",
		opening, user.Email, origin, token, moment(expiresAt), closing)
	return mail
}

func passwordChanged(ch *core.Change, origin string) notify.Mail {
	return notify.Mail{Subject: "Your Skillyard password was changed", Text: fmt.Sprintf(
		"The password of %s was changed on %s, from %s.\n\nIf that was not you, tell an administrator at once. Check your tokens at %s/account\n",
		ch.Actor.Email, moment(ch.Now), ch.Actor.Address, origin)}
}

func moment(t time.Time) string { return t.UTC().Format("January 2, 2006 at 15:04 UTC") }
