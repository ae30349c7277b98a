package python

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"skillyard/internal/gateway"
)

func echo(conn net.Conn) { _, _ = io.Copy(conn, conn) }

func runNetworked(runner *Runner, port, code string) gateway.Reply {
	program := body("import socket, subprocess, sys, threading\nPORT = " + port + "\nAT = ('api.test', PORT)\n" + code)
	return runWith(runner, declaring(program, "api.test:"+port), nil, object{})
}

func TestConnectionsBehaveAsUsual(t *testing.T) {
	runner, port := newRunner(t, confined(), Config{}), listen(t, echo)
	allow(t, runner, "127.0.0.1")
	for want, code := range map[string]string{
		`8388608`: `s = socket.create_connection(AT)
def send(): s.sendall(bytes(8 << 20)); s.shutdown(socket.SHUT_WR)
threading.Thread(target=send).start()
return len(s.makefile("rb").read())`,
		`"child"`: `code = f"import socket; s = socket.create_connection({AT}); s.send(b'child'); print(s.recv(5).decode(), end='')"
return subprocess.check_output([sys.executable, "-c", code], text=True)`,
		`"6"`: `s = socket.socket(socket.AF_INET6); s.connect(("::ffff:" + socket.gethostbyname(AT[0]), PORT)); s.send(b"6")
return s.recv(1).decode()`,
		`"own"`: `server = socket.create_server(("127.0.0.1", 0))
socket.create_connection(server.getsockname()).send(b"own")
return server.accept()[0].recv(3).decode()`,
		`"many"`: "for _ in range(150): socket.create_connection(AT).close()\nreturn 'many'",
	} {
		reply := runNetworked(runner, port, code)
		requireData(t, want, reply)
		require.Empty(t, reply.Blocked, want)
	}
}

func TestRefusalsSayWhy(t *testing.T) {
	runner, port, other := newRunner(t, confined(), Config{}), listen(t, echo), listen(t, echo)
	allow(t, runner, "127.0.0.1")
	for why, code := range map[string]string{
		`look-up of "undeclared.test"`: `socket.create_connection(("undeclared.test", PORT))`,
		"api.test:" + other:            `socket.create_connection(("api.test", ` + other + `))`,
		"64 open at once":              `kept = [socket.create_connection(AT) for _ in range(65)]`,
		"only TCP":                     `socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", AT); raise OSError`,
	} {
		requireBlocked(t, why, runNetworked(runner, port, code))
	}
}

func TestConnectionsEndWithTheCallButLoseNothing(t *testing.T) {
	runner, received := newRunner(t, confined(), Config{}), make(chan string)
	allow(t, runner, "127.0.0.1")
	port := listen(t, func(conn net.Conn) {
		all, _ := io.ReadAll(conn)
		_, _ = io.Copy(conn, endless{}) // Only a closed connection stops this.
		received <- string(all)
	})
	requireData(t, `null`, runNetworked(runner, port, `sys.kept = socket.create_connection(AT); sys.kept.send(b"last words")`))
	require.Equal(t, "last words", <-received)
}

type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return len(buffer), nil }

func TestOneCallsLeaveIsNotAnothers(t *testing.T) {
	runner, port := newRunner(t, confined(), Config{}), listen(t, echo)
	allow(t, runner, "127.0.0.1")
	s := newTagged("import socket\ndef run(wait=False):\n if wait: hold()\n socket.create_connection(('127.0.0.1', " + port + "))")
	done := make(chan gateway.Reply)
	go func() { done <- runWith(runner, s.Program, variables("AT", "127.0.0.1:"+port), object{"wait": true}) }()
	held := s.await(t, "held", 1)
	requireBlocked(t, "security_policy.egress", runWith(runner, s.Program, nil, object{}))
	require.NoError(t, unix.Kill(held[0], unix.SIGUSR1))
	requireData(t, `null`, <-done)
}

// A listener whose queue is full ignores newcomers, as a host that is down does.
func TestASlowHostLeavesTheSkillItsOwnTimeout(t *testing.T) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = unix.Close(fd) })
	require.NoError(t, unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	require.NoError(t, unix.Listen(fd, 0))
	address, err := unix.Getsockname(fd)
	require.NoError(t, err)
	bound, ok := address.(*unix.SockaddrInet4)
	require.True(t, ok)

	runner := newRunner(t, confined(), Config{})
	allow(t, runner, "127.0.0.1")
	s := newTagged(fmt.Sprintf(`
import select, socket
def run():
    at = ("127.0.0.1", %d)
    first, second = socket.create_connection(at), socket.socket()
    second.setblocking(False)
    begun = os.strerror(second.connect_ex(at))
    early = select.select([], [second], [], 0.1)[1]
    hold()
    select.select([], [second], [])
    return [begun, len(early), second.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)]
`, bound.Port))
	s.Program = declaring(s.Program, "127.0.0.1:"+strconv.Itoa(bound.Port))
	finish := s.start(t.Context(), runner, `{}`)
	s.await(t, "held", 1)
	require.NoError(t, unix.Listen(fd, 8))
	requireData(t, `["Operation now in progress",0,0]`, finish())
}

func TestANameWithSeveralAddressesIsNotMistakenForUDP(t *testing.T) {
	runner := newRunner(t, confined(), Config{})
	runner.lookUp = func(context.Context, string, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("::ffff:127.0.0.1"), netip.IPv6Loopback()}, nil
	}
	reply := runNetworked(runner, listen(t, echo), `return sorted({found[4][0] for found in socket.getaddrinfo(*AT)})`)
	requireData(t, `["127.0.0.1","::1"]`, reply)
	require.Empty(t, reply.Blocked)
}
