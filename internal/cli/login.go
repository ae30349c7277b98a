package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"golang.org/x/term"

	"skillyard/internal/client"
)

type loginCommand struct {
	connection
	scriptable
}

func (c *loginCommand) Run(ctx context.Context, t Terminal) error {
	address, err := c.address()
	if err != nil {
		return err
	}
	file, err := loginFile()
	if err != nil {
		return err
	}
	if c.Token == "" {
		typed, err := askToken(ctx, t, address)
		if err != nil {
			return unreadable("The token", err)
		}
		c.Token = string(typed)
	}
	login := savedLogin{URL: address, Token: strings.TrimSpace(c.Token)}
	if login.Token == "" {
		return usage("No token was given. Type it at the prompt, pipe it in, or give --token.")
	}
	me, err := client.New(login.URL, login.Token).Me(ctx)
	if err != nil {
		return err
	}
	if err := login.save(file); err != nil {
		return fmt.Errorf("the token works, but could not be saved: %w", err)
	}
	if c.JSON {
		t.json(me.Raw)
		return nil
	}
	t.say("Signed in to %s as %s. The token is saved in %s.", address, oneLine(me.Value.Name), file)
	if teams := me.Value.Slugs(); len(teams) > 0 {
		t.say("Teams: %s", strings.Join(teams, ", "))
	}
	return nil
}

func askToken(ctx context.Context, t Terminal, address string) ([]byte, error) {
	fd, interactive := terminalOf(t.In)
	if !interactive {
		return interruptible(ctx, func() ([]byte, error) {
			lines := bufio.NewScanner(asText(t.In))
			lines.Scan()
			return lines.Bytes(), lines.Err()
		})
	}
	state, err := term.GetState(fd)
	if err != nil {
		return nil, err
	}
	defer func() {
		// An interrupted read would leave the terminal with its echo off.
		_ = term.Restore(fd, state)
		t.note("")
	}()
	_, _ = fmt.Fprintf(t.Err, "Token for %s: ", printable(address))
	return interruptible(ctx, func() ([]byte, error) { return term.ReadPassword(fd) })
}
