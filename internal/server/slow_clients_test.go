package server

import (
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	brief = 300 * time.Millisecond
	never = time.Hour
)

func serveWith(t *testing.T, p patience, handler http.HandlerFunc) (address string) {
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &http.Server{Handler: handler}
	go func() { _ = p.serve(s, listener) }()
	t.Cleanup(func() { _ = s.Close() })
	return listener.Addr().String()
}

func send(t *testing.T, address, text string) net.Conn {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.WriteString(conn, text)
	require.NoError(t, err)
	return conn
}

func TestAClientThatStopsSendingIsDropped(t *testing.T) {
	for name, c := range map[string]struct {
		patience
		sent string
	}{
		"headers": {patience{brief, never, never, never}, "GET / HTTP/1.1\r\nHost: a\r\n"},
		"body":    {patience{never, brief, never, never}, "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nhalf"},
		"idle":    {patience{never, never, brief, never}, "GET / HTTP/1.1\r\nHost: a\r\n\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			address := serveWith(t, c.patience, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
			_, err := io.ReadAll(send(t, address, c.sent))
			require.NoError(t, err, "the server hangs up first")
		})
	}
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	ended := make(chan error, 1)
	address := serveWith(t, patience{never, never, never, brief}, func(w http.ResponseWriter, _ *http.Request) {
		_, err := w.Write(make([]byte, 64<<20))
		ended <- err
	})
	send(t, address, "GET / HTTP/1.1\r\nHost: a\r\n\r\n")
	select {
	case err := <-ended:
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	case <-time.After(time.Minute):
		t.Fatal("the handler is still writing")
	}
}

func TestLongWorkAndASteadyReaderOutlastEveryLimit(t *testing.T) {
	const limit, size = time.Second, 64 << 20
	address := serveWith(t, patience{limit, limit, limit, limit}, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		select {
		case <-time.After(limit + brief):
			_, _ = w.Write(make([]byte, size))
		case <-r.Context().Done():
		}
	})
	r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address, strings.NewReader("input"))
	require.NoError(t, err)
	reply, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	defer func() { _ = reply.Body.Close() }()
	var total int64
	for !errors.Is(err, io.EOF) {
		require.NoError(t, err)
		time.Sleep(limit / 32)
		var n int64
		n, err = io.CopyN(io.Discard, reply.Body, 1<<20)
		total += n
	}
	require.EqualValues(t, size, total)
}
