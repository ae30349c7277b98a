package web

import (
	"cmp"
	"errors"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"skillyard/internal/app/core"
	"skillyard/internal/fault"
	"skillyard/views"
	"skillyard/views/ui"
	"skillyard/web/api"
	"skillyard/web/request"
)

const refusedKey = "refused"

var failureTitles = map[int]string{
	http.StatusBadRequest:            "That request cannot be used",
	http.StatusForbidden:             "That is not allowed",
	http.StatusNotFound:              "Nothing is here",
	http.StatusRequestEntityTooLarge: "That is too large",
	http.StatusServiceUnavailable:    "Not available right now",
}

// forPeople tells an error that should be a page from one that should be the API's JSON.
func forPeople(c echo.Context) bool {
	r := c.Request()
	return c.Get(visitKey) != nil || strings.Contains(r.Header.Get(echo.HeaderAccept), echo.MIMETextHTML) && !strings.HasPrefix(r.URL.Path, api.Prefix)
}

// showFailure answers with an error page: inside the shell if it can, and bare if the database is away.
func (p portal) showFailure(err error, c echo.Context) {
	f := request.Fault(c.Request().Context(), p.app.Log, err)
	if c.Response().Committed {
		return
	}
	if errors.Is(err, echo.ErrNotFound) || errors.Is(err, echo.ErrMethodNotAllowed) {
		f = fault.New(fault.NotFound, "No page has this address. Check the link that brought you here.")
	}
	v := p.strangersVisit(c)
	// A server that is turning requests away makes no query to say so.
	if !errors.Is(err, errOverloaded) {
		v, err = p.newVisit(c)
	}
	v.setStatus(f)
	title := cmp.Or(failureTitles[v.status], "Something went wrong")
	view := views.Failure(title, f.Message)
	if why := v.whyLink(f); why != "" {
		view = views.Refusal(title, f.Message, why)
	}
	if err != nil || !v.signedIn() || v.page(title, view) != nil {
		// If this fails too, the browser has gone.
		_ = v.render(v.ctx, ui.Gate(title), view)
	}
}

// setStatus is passed by every failure that a page shows, and so audits those that are refusals.
func (v *visit) setStatus(f *fault.Error) {
	// A sign-in that fails has an entry of its own, and a refused form whose page is refused too gets one.
	if core.IsRefusal(f) && v.Get(refusedKey) == nil && (v.signedIn() || f.Code != fault.Unauthenticated) {
		v.Set(refusedKey, true)
		actor := v.actor
		actor.Address = v.address()
		_ = v.app.RecordRefusal(v.ctx, actor, v.Request().Method, request.AuditedPath(v.Context), f)
	}
	v.status = request.Status(f)
	if f.RetryAfter > 0 {
		v.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(int(math.Ceil(f.RetryAfter.Seconds()))))
	}
}
