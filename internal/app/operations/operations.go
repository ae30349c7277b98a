// Package operations is the use cases that keep an installation running: its jobs, its queue and its mail.
package operations

import (
	"cmp"
	"crypto/rand"
	"os"
	"strings"
	"sync"

	"skillyard/internal/app/core"
	"skillyard/internal/smtp"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	sender *smtp.Sender
	// replica names this server among the others, which may share its host.
	replica string
	// sharing has a token for each shared job that is running here.
	sharing chan struct{}

	tracking sync.Mutex
	turns    []*Turn
}

// New returns the use cases. sender is nil without a mail server.
func New(c *core.Core, sender *smtp.Sender) *Service {
	host, _ := os.Hostname()
	return &Service{
		Core: c, sender: sender, replica: cmp.Or(host, "replica") + "-" + strings.ToLower(rand.Text()[:4]),
		sharing: make(chan struct{}, sharedAtOnce),
	}
}
