// Package operations is the use cases that keep an installation running: its shared jobs and its mail.
package operations

import (
	"skillyard/internal/app/core"
	"skillyard/internal/smtp"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	sender *smtp.Sender
}

// New returns the use cases. sender is nil without a mail server.
func New(c *core.Core, sender *smtp.Sender) *Service { return &Service{Core: c, sender: sender} }
