// Package doctor tries what a server with some settings would need, and says how to mend what fails.
// It leaves the installation's data as it is.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"skillyard/internal/config"
)

// Verdict is how a check ended.
type Verdict string

// The verdicts. Off is for what is not set up, or could not be checked.
const (
	OK      Verdict = "ok"
	Off     Verdict = "off"
	Warning Verdict = "warning"
	Failed  Verdict = "failed"
)

// Finding is the outcome of one check. A warning and a failure have a Fix.
type Finding struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"verdict"`
	Message string  `json:"message"`
	Fix     string  `json:"fix,omitempty"`
}

type examination struct {
	config.Server
	log      *slog.Logger
	findings []Finding
}

// Examine runs every check. Unless mailTo is empty, it sends a mail there.
func Examine(ctx context.Context, settings config.Server, mailTo string) []Finding {
	e := &examination{Server: settings, log: slog.New(slog.DiscardHandler)}
	e.settings()
	e.dataFolder()
	e.database(ctx)
	e.sandbox(ctx)
	e.mail(ctx, mailTo)
	return e.findings
}

func (e *examination) note(check string, verdict Verdict, format string, args ...any) {
	e.findings = append(e.findings, Finding{Check: check, Verdict: verdict, Message: fmt.Sprintf(format, args...)})
}

func (e *examination) problem(check string, verdict Verdict, cause any, fix string) {
	e.findings = append(e.findings, Finding{Check: check, Verdict: verdict, Message: fmt.Sprint(cause), Fix: fix})
}

func (e *examination) dataFolder() {
	nearest := e.Data
	info, err := os.Stat(nearest)
	for errors.Is(err, fs.ErrNotExist) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
		info, err = os.Stat(nearest)
	}
	switch {
	case err != nil || !info.IsDir() || unix.Access(nearest, unix.W_OK|unix.X_OK) != nil:
		e.problem("data folder", Failed, nearest+" is not a folder that this user can write to.", "Run as the server's user, give it that folder, or choose another --data.")
	case nearest != e.Data:
		e.note("data folder", OK, "%s will be made at the first start.", e.Data)
	default:
		e.note("data folder", OK, "%s can be written to.", e.Data)
	}
}
