package cli

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"strings"

	"skillyard/internal/app/accounts"
	"skillyard/internal/server"
)

type recoverAdminCommand struct {
	Email   string `arg:"" help:"The administrator's mail address."`
	Promote bool   `help:"First make this address an active administrator's, with a new account if it has none."`
	installation
	PublicURL string `name:"public-url" default:"http://127.0.0.1:8080" help:"Address at which people reach the server. It starts the link."`
}

func (c *recoverAdminCommand) Run(ctx context.Context, terminal Terminal) error {
	return server.WithAccounts(ctx, c.Data, c.DatabaseURL, terminal.warnings(), func(people *accounts.Service) error {
		recovery, err := people.RecoverAdmin(ctx, c.Email, c.Promote, whoIsRunning())
		if err != nil {
			return err
		}
		for _, done := range recovery.Done {
			terminal.note("%s", done)
		}
		terminal.note("With the server running, open this link within an hour to choose the password of %s:", recovery.Email)
		_, err = fmt.Fprintf(terminal.Out, "%s/password/%s\n", strings.TrimSuffix(c.PublicURL, "/"), recovery.Token)
		return err
	})
}

// whoIsRunning is the system's user and host, for the audit log.
func whoIsRunning() string {
	name := "uid " + strconv.Itoa(os.Getuid())
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	host, _ := os.Hostname()
	return name + "@" + host
}
