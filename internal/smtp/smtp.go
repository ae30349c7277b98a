// Package smtp hands mail to the operator's mail server.
package smtp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"skillyard/internal/text"
)

// ErrRefused means that the server will never take this mail.
var ErrRefused = errors.New("the mail was refused for good")

// Message is one mail to one address. HTML may be empty.
type Message struct {
	// ID is the same on each try, so that a mailbox can drop a repeat.
	ID                      string
	To, Subject, Text, HTML string
	Attachments             []Attachment
}

// Attachment is a file in a mail.
type Attachment struct {
	Name, ContentType string
	Content           []byte
}

// Sender sends through one server.
type Sender struct {
	host, from, domain string
	options            []mail.Option
}

// New reads an address such as smtp://user:password@host:587. It returns nil if there is none.
func New(address, from string) (*Sender, error) {
	if address == "" {
		if from != "" {
			return nil, errors.New("--mail-from needs --smtp-url")
		}
		return nil, nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "smtp" && u.Scheme != "smtps" || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		return nil, errors.New("--smtp-url is smtp://USER:PASSWORD@HOST:PORT, or smtps:// for TLS from the start; write @, / and # in a password as %40, %2F and %23")
	}
	s := &Sender{host: u.Hostname(), from: from, options: optionsOf(u)}
	if from == "" {
		s.from = "Skillyard <skillyard@localhost>"
	}
	probe := mail.NewMsg()
	if err := probe.From(s.from); err != nil {
		return nil, fmt.Errorf("--mail-from %q is not an address, such as \"Skillyard <skills@example.com>\"", from)
	}
	_, s.domain, _ = strings.Cut(probe.GetFrom()[0].Address, "@")
	if _, err := mail.NewClient(s.host, s.options...); err != nil {
		return nil, fmt.Errorf("--smtp-url: %w", err)
	}
	return s, nil
}

func optionsOf(u *url.URL) []mail.Option {
	options := []mail.Option{mail.WithTLSPolicy(mail.TLSOpportunistic), mail.WithPort(mail.DefaultPort)}
	if u.User != nil {
		password, _ := u.User.Password()
		options = []mail.Option{
			mail.WithTLSPolicy(mail.TLSMandatory), mail.WithPort(mail.DefaultPortTLS),
			mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover), mail.WithUsername(u.User.Username()), mail.WithPassword(password),
		}
	}
	if u.Scheme == "smtps" {
		options = append(options, mail.WithSSL(), mail.WithPort(mail.DefaultPortSSL))
	}
	if port, err := strconv.Atoi(u.Port()); err == nil {
		options = append(options, mail.WithPort(port))
	}
	return options
}

// Check connects and signs in, and sends nothing.
func (s *Sender) Check(ctx context.Context) error {
	client, err := mail.NewClient(s.host, s.options...)
	if err != nil {
		return err
	}
	if err := client.DialWithContext(ctx); err != nil {
		return err
	}
	return client.Close()
}

// Send delivers a message.
func (s *Sender) Send(ctx context.Context, m Message) error {
	message, err := s.compose(m)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	client, err := mail.NewClient(s.host, s.options...)
	if err != nil {
		return err
	}
	err = client.DialAndSendWithContext(ctx, message)
	if refusal, ok := errors.AsType[*mail.SendError](err); ok && refusal.ErrorCode() >= 500 && refusal.Reason != mail.ErrSMTPMailFrom {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return err
}

func (s *Sender) compose(m Message) (*mail.Msg, error) {
	message := mail.NewMsg()
	err := errors.Join(message.From(s.from), message.To(m.To))
	message.SetMessageIDWithValue(m.ID + "@" + s.domain)
	message.Subject(text.OneLine(m.Subject))
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(mail.TypeTextPlain, m.Text)
	if m.HTML != "" {
		message.AddAlternativeString(mail.TypeTextHTML, m.HTML)
	}
	for _, file := range m.Attachments {
		message.AttachReadSeeker(file.Name, bytes.NewReader(file.Content), mail.WithFileContentType(mail.ContentType(file.ContentType)))
	}
	return message, err
}
