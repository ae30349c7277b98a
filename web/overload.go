package web

import (
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"

	"skillyard/internal/config"
	"skillyard/internal/fault"
	"skillyard/web/api"
	"skillyard/web/mcp"
)

// smallBody is the part of a body that its request's place pays for.
const smallBody = 32 << 10

var errOverloaded = &fault.Error{
	Code: fault.Unavailable, Message: "The server is too busy, and did nothing with this request. Try again in a second.", RetryAfter: time.Second,
}

// room is how many requests may be in progress, and how many bytes their large bodies may have together.
type room struct {
	places, bytes *semaphore.Weighted
	// largest is the most that one body takes, so that any body fits in an empty room.
	largest int64
}

func newRoom(settings config.Server) *room {
	bytes := int64(settings.MaxRequestBytes)
	return &room{
		places: semaphore.NewWeighted(int64(settings.MaxRequests)), bytes: semaphore.NewWeighted(bytes),
		largest: min(bytes, int64(max(settings.MaxCallSize, settings.MaxBundleSize))),
	}
}

// shedLoad refuses at once what there is no room for. Programs and people have a room each, so that
// neither can shut the other out, and those who watch the server need none.
func shedLoad(settings config.Server) echo.MiddlewareFunc {
	programs, people := newRoom(settings), newRoom(settings)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			switch path := c.Path(); {
			case path == "/healthz" || path == "/readyz" || path == "/metrics":
				return next(c)
			case path == mcp.Path || strings.HasPrefix(path, api.Prefix):
				return programs.serve(c, next)
			}
			return people.serve(c, next)
		}
	}
}

func (r *room) serve(c echo.Context, next echo.HandlerFunc) error {
	request := c.Request()
	if !r.places.TryAcquire(1) {
		r.discard(request.Body)
		return errOverloaded
	}
	defer r.places.Release(1)
	if request.ContentLength >= 0 && request.ContentLength <= smallBody {
		return next(c)
	}
	body := &largeBody{ReadCloser: request.Body, room: r, c: c}
	request.Body = body
	defer func() {
		r.bytes.Release(body.taken)
		// net/http looks at its own body to see whether the connection can be used again.
		request.Body = body.ReadCloser
	}()
	if err := next(c); !body.refused {
		return err
	}
	return nil
}

// discard costs no memory, and lets a client that sends before it reads get its answer.
func (r *room) discard(body io.Reader) { _, _ = io.CopyN(io.Discard, body, r.largest) }

// largeBody takes room only once it is being read, which is after its sender has been authenticated.
type largeBody struct {
	io.ReadCloser
	room        *room
	c           echo.Context
	read, taken int64
	refused     bool
}

func (b *largeBody) Read(p []byte) (int, error) {
	if b.refused {
		return 0, errOverloaded
	}
	if b.read > max(smallBody, b.taken) && b.taken < b.room.largest {
		// All at once if the length is known, so that bodies do not each get half way.
		want := min(max(b.c.Request().ContentLength, 2*b.taken, b.read), b.room.largest)
		if !b.room.bytes.TryAcquire(want - b.taken) {
			b.refuse()
			return 0, errOverloaded
		}
		b.taken = want
	}
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	return n, err
}

// refuse answers for the handler, which would blame a body that breaks off on its sender.
func (b *largeBody) refuse() {
	b.refused = true
	b.room.discard(b.ReadCloser)
	b.c.Error(errOverloaded)
	b.c.Response().Writer = answered{http.Header{}}
}

// answered drops a second answer.
type answered struct{ header http.Header }

func (a answered) Header() http.Header       { return a.header }
func (answered) Write(p []byte) (int, error) { return len(p), nil }
func (answered) WriteHeader(int)             {}
