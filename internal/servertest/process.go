package servertest

import (
	"bufio"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/cli"
)

const asProgram = "SERVERTEST_AS_PROGRAM"

// A test binary that imports this package is also the skillyard program, which saves building one.
func init() {
	if os.Getenv(asProgram) == "" {
		return
	}
	ctx, _ := signal.NotifyContext(background, os.Interrupt, syscall.SIGTERM)
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Terminal{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}

// Command is `skillyard args…`.
func Command(t testing.TB, args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	return cmd
}

// Process is `skillyard` listening in a process of its own.
type Process struct {
	*Client
	Cmd *exec.Cmd
}

var addressLine = regexp.MustCompile(`^Skillyard is at (\S+)`)

// StartProcess runs `skillyard serve` with AdminToken, leave to reach IPv4 loopback, and these
// flags, which name its --data and, unless it is to run a private cluster, its --database-url. Its Client is the administrator.
func StartProcess(t testing.TB, flags ...string) *Process {
	t.Helper()
	cmd := Command(t, append([]string{"serve", "--listen=127.0.0.1:0", "--admin-token=" + AdminToken, "--allow-egress=127.0.0.1/32", "--log-level=error"}, flags...)...)
	return Launch(t, cmd, AdminToken)
}

// Launch starts a server or a device, and waits for its address. The Client has that token.
func Launch(t testing.TB, cmd *exec.Cmd, token string) *Process {
	t.Helper()
	cmd.Stderr = t.Output()
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	p := &Process{Cmd: cmd}
	t.Cleanup(func() { _ = p.Signal(syscall.SIGTERM) })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if address := addressLine.FindStringSubmatch(lines.Text()); address != nil {
			p.Client = NewClient(t, address[1], token)
			return p
		}
	}
	require.FailNow(t, "the program ended before it printed its address")
	return nil
}

// Signal sends a signal and waits for the process to end.
func (p *Process) Signal(sig syscall.Signal) error {
	if err := p.Cmd.Process.Signal(sig); err != nil {
		return err
	}
	return p.Cmd.Wait()
}
