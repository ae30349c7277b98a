package doctor

import (
	"context"
	"crypto/rand"
	"time"

	"skillyard/internal/smtp"
)

const (
	mailTimeout  = 20 * time.Second
	publicURLFix = "Set --public-url to the address that people use."
)

func (e *examination) mail(ctx context.Context, to string) {
	sender, err := smtp.New(e.SMTPURL, e.MailFrom)
	switch {
	case err != nil:
		e.problem("mail", Failed, err, "Correct --smtp-url or --mail-from.")
		return
	case sender == nil && to != "":
		e.problem("mail", Failed, "There is no mail server to send through.", "Give --smtp-url.")
		return
	case sender == nil:
		e.note("mail", Off, "Nothing is mailed. To send alerts and statements, give --smtp-url.")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, mailTimeout)
	defer cancel()
	if err := sender.Check(ctx); err != nil {
		e.problem("mail", Failed, err, "Check the host, port, user and password in --smtp-url. Port 465 needs smtps://, and a password needs a server with STARTTLS and a trusted certificate.")
		return
	}
	if to == "" {
		e.note("mail", OK, "The mail server lets us in. To send a mail as well, add --mail-to ADDRESS.")
	} else if err := sender.Send(ctx, smtp.Message{ID: rand.Text(), To: to, Subject: "A test from Skillyard", Text: "`skillyard doctor` sent this. Mail works.\n"}); err != nil {
		e.problem("mail", Failed, err, "Check --mail-to, and give a --mail-from that the mail server lets this user send as.")
	} else {
		e.note("mail", OK, "The mail server took a mail for %s.", to)
	}
	if e.PublicURL == "" {
		e.problem("mail", Warning, "With no --public-url, links in mail lead to the address in --listen.", publicURLFix)
	}
}
