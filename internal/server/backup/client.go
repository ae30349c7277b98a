package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"skillyard/internal/text"
)

const maxComplaint = 2000

// runClient runs one of PostgreSQL's programs on the database at address.
func runClient(ctx context.Context, program, address string, in io.Reader, out io.Writer, args ...string) error {
	address, password, err := forLibpq(address)
	if err != nil {
		return err
	}
	var complaint bytes.Buffer
	output := &keptError{Writer: out}
	cmd := exec.CommandContext(ctx, program, append(args, "--no-password", "--dbname="+address)...)
	cmd.Env = append(os.Environ(), "PGPASSWORD="+password)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, output, &complaint
	if err := cmd.Run(); output.err != nil {
		return output.err
	} else if err != nil {
		return fmt.Errorf("%s failed (%w): %s", filepath.Base(program), err, text.Clip(strings.TrimSpace(complaint.String()), maxComplaint))
	}
	return nil
}

// keptError keeps the cause, such as a full disk, of what the program sees only as a broken pipe.
type keptError struct {
	io.Writer
	err error
}

func (k *keptError) Write(data []byte) (n int, err error) {
	n, k.err = k.Writer.Write(data)
	return n, k.err
}

// forLibpq takes out of an address the password, since anyone can read a command line,
// and the parameters that only our own driver knows.
func forLibpq(address string) (plain, password string, err error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" {
		return "", "", errors.New("give --database-url in the form postgres://USER:PASSWORD@HOST/DATABASE")
	}
	parsed, err := pgconn.ParseConfig(address)
	if err != nil {
		return "", "", err
	}
	if u.User != nil {
		u.User = url.User(u.User.Username())
	}
	kept := slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(parameter, "=")
		_, unknown := parsed.RuntimeParams[name]
		return unknown && name != "options" || name == "password"
	})
	u.RawQuery = strings.Join(kept, "&")
	return u.String(), parsed.Password, nil
}
