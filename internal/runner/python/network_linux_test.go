package python

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
	"skillyard/internal/egress"
	"skillyard/internal/gateway"
)

// allow sets the operator's limits, and makes every declared name lead to this machine.
func allow(t *testing.T, runner *Runner, entries ...string) {
	t.Helper()
	var err error
	runner.guard, err = egress.Parse(entries)
	require.NoError(t, err)
	runner.lookUp = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if host == "undeclared.test" {
			t.Error("an undeclared name left the sandbox")
		}
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	}
}

func declaring(program *gateway.Program, entries ...string) *gateway.Program {
	changed, m := *program, *program.Manifest
	changed.Manifest, m.Security.Egress = &m, entries
	return &changed
}

// listen serves each connection to a new port on loopback.
func listen(t *testing.T, serve func(net.Conn)) (port string) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer func() { _ = conn.Close() }()
				serve(conn)
			}()
		}
	}()
	return portOf(listener)
}

func portOf(listener net.Listener) string {
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// clients borrows the system's requests and psycopg2. The sandbox hides those, and a real skill
// would list them in requirements.txt, but tests have no index. So they come in granted folders.
var clients = skill(`
import asyncio, glob, os, sys, urllib.request
sys.path += glob.glob("/folders/*")
async def with_asyncio(url):
    parts = urllib.parse.urlsplit(url)
    reader, writer = await asyncio.open_connection(parts.hostname, parts.port, ssl=parts.scheme == "https")
    writer.write(b"GET / HTTP/1.0\r\n\r\n")
    return (await reader.read()).decode().rpartition("\n")[2]
def run(client, url):
    if client == "urllib": return urllib.request.urlopen(url).read().decode()
    if client == "asyncio": return asyncio.run(with_asyncio(url))
    if client == "requests":
        import requests
        return requests.get(url, timeout=30).text
    import psycopg2
    cursor = psycopg2.connect(url).cursor()
    cursor.execute("SELECT 'hel' || 'lo'")
    return cursor.fetchone()[0]
`)

func systemPackages(t *testing.T) (folders []gateway.Folder) {
	t.Helper()
	python, _ := confined().Python()
	const where = "import psycopg2, requests\nfor m in psycopg2, requests: print(m.__path__[0])"
	output, err := exec.CommandContext(t.Context(), python, "-I", "-c", where).CombinedOutput()
	require.NoError(t, err, "run deploy/setup.sh test\n%s", output)
	for path := range strings.FieldsSeq(string(output)) {
		folders = append(folders, gateway.Folder{Name: filepath.Base(path), Path: filepath.Dir(path)})
	}
	return folders
}

// postgresOverTCP puts a port in front of the test database, which has only a Unix socket.
func postgresOverTCP(t *testing.T) (urlFormat, port string) {
	t.Helper()
	config, err := pgconn.ParseConfig(dbtest.URL(t))
	require.NoError(t, err)
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	port = listen(t, func(client net.Conn) {
		if server, err := new(net.Dialer).DialContext(t.Context(), network, address); err == nil {
			go func() { _, _ = io.Copy(client, server) }()
			_, _ = io.Copy(server, client)
			_ = server.Close()
		}
	})
	return fmt.Sprintf("postgresql://%s:%s@%%s/%s", config.User, config.Password, config.Database), port
}

func TestClientsReachOnlyWhatIsDeclaredAndAllowed(t *testing.T) {
	hello := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") })
	plain, secure := httptest.NewServer(hello), httptest.NewTLSServer(hello)
	t.Cleanup(plain.Close)
	t.Cleanup(secure.Close)
	authority := filepath.Join(t.TempDir(), "authority.pem")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))
	t.Setenv("SSL_CERT_FILE", authority)
	database, databasePort := postgresOverTCP(t)
	packages := &gateway.Environment{Folders: systemPackages(t)}

	inBothSandboxes(t, func(t *testing.T, runner *Runner) {
		for _, c := range []struct{ client, format, host, port string }{
			{"urllib", "http://%s/", "api.test", portOf(plain.Listener)},
			{"urllib", "https://%s/", "127.0.0.1", portOf(secure.Listener)},
			{"requests", "https://%s/", "127.0.0.1", portOf(secure.Listener)},
			{"asyncio", "http://%s/", "localhost", portOf(plain.Listener)},
			{"psycopg2", database, "db.test", databasePort},
		} {
			destination := c.host + ":" + c.port
			url := fmt.Sprintf(c.format, destination)
			input := object{"client": c.client, "url": url}
			bySetting := variables("SERVICE", url)
			bySetting.Folders = packages.Folders

			allow(t, runner, destination)
			for _, reply := range []gateway.Reply{
				runWith(runner, declaring(clients, destination), packages, input), runWith(runner, clients, bySetting, input),
			} {
				requireData(t, `"hello"`, reply)
				require.Empty(t, reply.Blocked)
			}
			requireBlocked(t, "security_policy.egress", runWith(runner, clients, packages, input))

			allow(t, runner)
			requireBlocked(t, "--allow-egress "+destination, runWith(runner, declaring(clients, c.host), packages, input))
		}
	})
}

func requireBlocked(t *testing.T, remedy string, reply gateway.Reply) {
	t.Helper()
	requireFailure(t, "raised", reply)
	require.Len(t, reply.Blocked, 1, reply.Log)
	require.Contains(t, reply.Blocked[0], remedy)
}
