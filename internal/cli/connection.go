package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"skillyard/internal/client"
	"skillyard/internal/fault"
)

// connection is the flags that say which server to talk to.
type connection struct {
	URL   string `placeholder:"URL" group:"Server:" help:"The server's address, if not the one that login saved."`
	Token string `placeholder:"TOKEN" group:"Server:" help:"A person's token or an agent's key, if not the one that login saved."`
}

// savedLogin is what login keeps.
type savedLogin struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

func loginFile() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "skillyard", "login.json"), err
}

func loadLogin() (saved savedLogin, err error) {
	name, err := loginFile()
	if err != nil {
		return saved, nil // With no home folder, nothing was saved.
	}
	content, err := os.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(content, &saved)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return saved, fault.New(fault.InvalidRequest, "%s cannot be read: %v. Run `skillyard login --url URL` again.", name, err)
	}
	return saved, nil
}

func (l savedLogin) save(name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	// A fresh file is private from its first byte, whatever the old one's mode was.
	file, err := os.CreateTemp(filepath.Dir(name), "login-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(json.NewEncoder(file).Encode(l), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}

func (c connection) address() (string, error) {
	var saved savedLogin
	var err error
	if c.URL == "" {
		if saved, err = loadLogin(); err != nil {
			return "", err
		}
		if saved.URL == "" {
			return "", usage("No server is named. Run `skillyard login --url URL`, or give --url and --token.")
		}
	}
	address, err := client.CleanURL(cmp.Or(c.URL, saved.URL))
	if err != nil {
		return "", usage("%v", err)
	}
	return address, nil
}

func (c connection) credentials() (address, token string, err error) {
	if address, err = c.address(); err != nil {
		return "", "", err
	}
	if token := strings.TrimSpace(c.Token); token != "" {
		return address, token, nil
	}
	saved, err := loadLogin()
	if err != nil {
		return "", "", err
	}
	if saved.URL != address {
		return "", "", usage("No token is saved for %s. Run `skillyard login --url %[1]s`, or give --token.", address)
	}
	return address, saved.Token, nil
}

func (c connection) connect() (*client.Client, error) {
	address, token, err := c.credentials()
	if err != nil {
		return nil, err
	}
	return client.New(address, token), nil
}

// connectFor also settles which team acts: the one named, or else the caller's only one.
func (c connection) connectFor(ctx context.Context, team string) (*client.Client, string, error) {
	server, err := c.connect()
	if err != nil || team != "" {
		return server, team, err
	}
	me, err := server.Me(ctx)
	if err != nil {
		return nil, "", err
	}
	switch teams := me.Value.Slugs(); len(teams) {
	case 0:
		return nil, "", usage("You are in no team. Name one with --team.")
	case 1:
		return server, teams[0], nil
	default:
		return nil, "", usage("You are in several teams. Choose one with --team: %s.", strings.Join(teams, ", "))
	}
}
