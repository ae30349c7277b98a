package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"skillyard/internal/app"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

const (
	credentialsFile = "demo-credentials.json"
	// keyName names the token and the agent that are printed for use with curl.
	keyName = "demo-curl"
)

// credentials are this installation's own. The database keeps only their hashes.
type credentials struct {
	Password string `json:"password"`
	Token    string `json:"token"`
	AgentKey string `json:"agent_key"`
}

// ensureCredentials returns credentials that work: those in the file, with any that are lost or
// revoked made anew.
func ensureCredentials(ctx context.Context, a *app.App, dir string) (c credentials, err error) {
	path := filepath.Join(dir, credentialsFile)
	content, err := os.ReadFile(path) //nolint:gosec // The operator chose the folder.
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	if err == nil && json.Unmarshal(content, &c) != nil {
		a.Log.Warn("the demo's credentials cannot be read, so new ones are made", "file", path)
	}
	kept := c
	if len(c.Password) < identity.MinPassword {
		c.Password = strings.ToLower(rand.Text()[:16])
	}
	if c.Token, err = working(ctx, a, c.Token, func() (string, error) {
		_, secret, err := a.Accounts.CreateToken(ctx, authz.System(), adminEmail, keyName, 0)
		return secret, err
	}); err != nil {
		return c, err
	}
	if c.AgentKey, err = working(ctx, a, c.AgentKey, func() (string, error) {
		_, key, err := a.Teams.CreateAgent(ctx, authz.System(), support, keyName, 0)
		return key, err
	}); err != nil {
		return c, err
	}
	if c != kept {
		if err := c.save(path); err != nil {
			return c, err
		}
	}
	return c, setPasswords(ctx, a, c.Password)
}

// working returns secret if it is still accepted, and otherwise a new one.
func working(ctx context.Context, a *app.App, secret string, issue func() (string, error)) (string, error) {
	_, err := a.Accounts.AuthenticateBearer(ctx, secret)
	if fault.Is(err, fault.Unauthenticated) {
		return issue()
	}
	return secret, err
}

func (c credentials) save(path string) error {
	content, err := json.MarshalIndent(c, "", "  ") //nolint:gosec // Keeping these secrets is the file's job.
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.Chmod(path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(path, append(content, '\n'), 0o600)
}

// setPasswords gives the password to each sign-in that does not have it, so that what is printed is true.
func setPasswords(ctx context.Context, a *app.App, password string) error {
	for _, p := range signIns {
		user, err := identity.UserByEmail(a.DB.Read(ctx), p.email)
		if err != nil {
			return err
		}
		if user.PasswordHash != "" && identity.PasswordMatches(user.PasswordHash, password) {
			continue
		}
		link, err := a.Accounts.NewPasswordLink(ctx, authz.System(), p.email)
		if err != nil {
			return err
		}
		if _, err := a.Accounts.ChoosePassword(ctx, link, password, ""); err != nil {
			return err
		}
	}
	return nil
}
