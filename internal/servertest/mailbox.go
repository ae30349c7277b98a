package servertest

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"
)

// Mailbox is an SMTP server on loopback that keeps what it is sent. It has no address that begins with "nobody".
type Mailbox struct {
	URL string
	// Busy is how many more mails it turns away for the time being.
	Busy atomic.Int64

	t     testing.TB
	mu    sync.Mutex
	mails []Mail
}

// Mail is a mail that arrived.
type Mail struct {
	Header                  mail.Header
	To, Subject, Text, HTML string
	Files                   map[string][]byte
}

// NewMailbox runs a Mailbox until the test ends.
func NewMailbox(t testing.TB) *Mailbox {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	box := &Mailbox{URL: "smtp://" + listener.Addr().String(), t: t}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{box: box}, nil }))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return box
}

// Serve is a change to a server's Setup that makes it send here.
func (b *Mailbox) Serve(setup *Setup) { setup.SMTPURL = b.URL }

// All returns what has arrived.
func (b *Mailbox) All() []Mail {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.mails
}

// Await waits for a mail to an address with some words in its subject.
func (b *Mailbox) Await(to, subject string) (found Mail) {
	b.t.Helper()
	require.Eventually(b.t, func() bool {
		for _, found = range b.All() {
			if found.To == to && strings.Contains(found.Subject, subject) {
				return true
			}
		}
		return false
	}, time.Minute, 20*time.Millisecond, "no mail to %s about %q", to, subject)
	return found
}

type session struct {
	box *Mailbox
	to  string
}

func (*session) Reset()                               {}
func (*session) Logout() error                        { return nil }
func (*session) Mail(string, *smtp.MailOptions) error { return nil }

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if s.to = to; strings.HasPrefix(to, "nobody") {
		return &smtp.SMTPError{Code: 550, Message: "no such mailbox"}
	}
	if s.box.Busy.Load() > 0 {
		s.box.Busy.Add(-1)
		return &smtp.SMTPError{Code: 451, Message: "try again later"}
	}
	return nil
}

func (s *session) Data(r io.Reader) error {
	message, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	arrived := Mail{Header: message.Header, To: s.to, Files: map[string][]byte{}}
	if arrived.Subject, err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject")); err != nil {
		return err
	}
	if err := arrived.read(message.Header, message.Body); err != nil {
		return err
	}
	s.box.mu.Lock()
	defer s.box.mu.Unlock()
	s.box.mails = append(s.box.mails, arrived)
	return nil
}

func (m *Mail) read(header mail.Header, body io.Reader) error {
	kind, parameters, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil {
		return err
	}
	if strings.HasPrefix(kind, "multipart/") {
		return m.readParts(multipart.NewReader(body, parameters["boundary"]))
	}
	switch header.Get("Content-Transfer-Encoding") {
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	}
	content, err := io.ReadAll(body)
	_, disposition, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
	switch {
	case disposition["filename"] != "":
		m.Files[disposition["filename"]] = content
	case kind == "text/html":
		m.HTML = string(content)
	default:
		m.Text = string(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))
	}
	return err
}

func (m *Mail) readParts(parts *multipart.Reader) error {
	for {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = m.read(mail.Header(part.Header), part)
		}
		if err != nil {
			return err
		}
	}
}
