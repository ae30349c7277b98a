package web

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/views/ui"
)

const (
	csrfKey  = "csrf"
	visitKey = "visit"
	// formLimit bounds a form that carries no upload and no skill's input.
	formLimit = 1 << 20
	// uploadMemory is how much of an upload stays in memory before it spills to a temporary file.
	uploadMemory = 8 << 20
)

// door is the checks that stand before a group of pages.
type door struct {
	echo *echo.Echo
	portal
	public    bool
	bodyLimit int64
}

// PageRoute is the name of every route that shows a page of the portal.
const PageRoute = "page"

func (d door) page(path string, show handler) { d.echo.GET(path, d.to(show)).Name = PageRoute }

func (d door) action(path string, act handler) { d.echo.POST(path, d.to(act)) }

func (d door) form(path string, show, act handler) {
	d.page(path, show)
	d.action(path, act)
}

// taking makes room for one large field, whose own limit the use case applies.
func (d door) taking(bytes int64) door {
	d.bodyLimit += bytes
	return d
}

// to wraps a handler. The body is read only after the session is checked, so a stranger cannot make us store an upload.
func (d door) to(h handler) echo.HandlerFunc {
	return func(c echo.Context) error {
		v, err := d.newVisit(c)
		if err != nil {
			return err
		}
		if !d.public && !v.signedIn() {
			return v.goTo(signInAddress(c.Request()))
		}
		if err := checkAddress(c.Request().URL); err != nil {
			return err
		}
		if err := readForm(c, d.bodyLimit); err != nil {
			return err
		}
		return v.csrf()(func(echo.Context) error { return v.once(h) })(c)
	}
}

func (p portal) strangersVisit(c echo.Context) *visit {
	v := &visit{Context: c, portal: p, ctx: c.Request().Context(), status: http.StatusOK}
	v.ctx = identity.WithVisitor(v.ctx, c.Request().UserAgent(), v.address())
	c.Set(visitKey, v)
	return v
}

// newVisit returns a visit that can draw a page, even with an error.
func (p portal) newVisit(c echo.Context) (*visit, error) {
	v := p.strangersVisit(c)
	secret := v.cookie(sessionCookie)
	if secret == "" {
		return v, nil
	}
	actor, err := p.app.Accounts.AuthenticateSession(v.ctx, secret)
	if fault.Is(err, fault.Unauthenticated) {
		return v, nil
	}
	v.actor = actor
	v.actor.Address = v.address()
	return v, err
}

func signInAddress(r *http.Request) string {
	if r.Method != http.MethodGet || r.URL.Path == "/" {
		return "/sign-in"
	}
	return "/sign-in?" + url.Values{"next": {r.URL.RequestURI()}}.Encode()
}

// checkAddress refuses text that the database cannot compare.
func checkAddress(address *url.URL) error {
	query, _ := url.QueryUnescape(address.RawQuery)
	if all := address.Path + query; !utf8.ValidString(all) || strings.ContainsRune(all, 0) {
		return fault.New(fault.InvalidRequest, "This address holds a NUL byte or text that is not UTF-8.")
	}
	return nil
}

func readForm(c echo.Context, limit int64) error {
	r := c.Request()
	if r.Method != http.MethodPost {
		return nil
	}
	r.Body = http.MaxBytesReader(c.Response(), r.Body, limit)
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(uploadMemory)
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return fault.TooBig("What you sent", max(formLimit, limit-formLimit))
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return fault.New(fault.InvalidRequest, "The form did not arrive whole. Go back and send it again.").Because(err)
	}
	return nil
}

var plainCSRF, secureCSRF = newCSRF(false), newCSRF(true)

func (v *visit) csrf() echo.MiddlewareFunc {
	if v.overTLS() {
		return secureCSRF
	}
	return plainCSRF
}

// newCSRF goes by a browser's Sec-Fetch-Site header where there is one, and by a token elsewhere.
func newCSRF(secure bool) echo.MiddlewareFunc {
	refusal := func() error {
		return fault.New(fault.Forbidden, "This form is too old or came from another site. Go back, reload the page and send it again.")
	}
	return middleware.CSRFWithConfig(middleware.CSRFConfig{
		TokenLookup: "form:" + ui.CSRFField, ContextKey: csrfKey,
		CookieName: csrfCookie, CookiePath: "/", CookieHTTPOnly: true, CookieSameSite: http.SameSiteLaxMode, CookieSecure: secure,
		AllowSecFetchSiteFunc: func(echo.Context) (bool, error) { return false, refusal() },
		ErrorHandler:          func(error, echo.Context) error { return refusal() },
	})
}
