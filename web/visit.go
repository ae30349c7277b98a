package web

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/views/ui"
	"skillyard/web/request"
)

// visit is one request for a page. A handler parses it, calls a use case, and draws a view.
type visit struct {
	echo.Context
	portal
	ctx context.Context
	// actor is the zero value for someone who is not signed in.
	actor authz.Actor
	// team is the team that the page is about, if any.
	team identity.Team
	// form is the posted form, once it has been refused.
	form   ui.Form
	status int
	// denial is the missing permission for which the form was refused, if that was why.
	denial *fault.Error
}

type handler func(*visit) error

func (v *visit) signedIn() bool { return v.actor.UserID != 0 }

// may decides what to show. The use case behind each button decides again.
func (v *visit) may(action authz.Action, target authz.Target) bool {
	return v.app.Policy.Allows(v.actor, action, target)
}

// maySomewhere reports whether there is any team in which the action is allowed.
func (v *visit) maySomewhere(action authz.Action) bool {
	return !v.app.Policy.Scope(v.actor, action).Empty()
}

// origin is the address by which this person reaches the installation.
func (v *visit) origin() string { return request.BaseURL(v.Request(), v.settings.PublicURL) }

func (v *visit) address() string { return request.Address(v.Request()) }

// id reads the number in the path. Anything else becomes 0, which names nothing.
func (v *visit) id() int64 {
	id, _ := strconv.ParseInt(v.Param("id"), 10, 64)
	return id
}

// refuse shows a form again with what was typed and why it was refused.
func (v *visit) refuse(err error, show handler) error {
	f := fault.From(err)
	if f.Code == fault.Internal && !f.FromSkill {
		return err
	}
	v.form = ui.Form{Values: v.Request().PostForm, Problem: f.Message}
	if len(f.Details) == 1 && f.Details[0].Message == f.Message {
		v.form.Field = strings.TrimPrefix(f.Details[0].Path, "/")
	}
	v.setStatus(f)
	if f.Denial != nil {
		v.denial = f
	}
	failed := show(v)
	// Whoever may not send a form hears that, even if its page cannot be drawn for them.
	if failed != nil && f.Code == fault.Forbidden {
		return err
	}
	return failed
}

// finish ends a button's action by going to a page that says how it went.
func (v *visit) finish(err error, to, done string) error {
	switch {
	case err == nil:
		v.setFlash(doneCookie, done)
	case fault.Is(err, fault.Conflict), fault.Is(err, fault.InvalidRequest):
		v.setFlash(refusedCookie, fault.From(err).Message)
	default:
		return err
	}
	return v.goTo(to)
}

// goTo redirects, and only within the site.
func (v *visit) goTo(path string) error {
	setPageHeaders(v)
	return v.Redirect(http.StatusSeeOther, localPath(path))
}

// page draws a view inside the shell.
func (v *visit) page(title string, view templ.Component) error {
	shell, err := v.shell()
	if err != nil {
		return err
	}
	return v.draw(ui.Page(shell, title), view)
}

// gate draws a view for someone who need not be signed in.
func (v *visit) gate(title string, view templ.Component) error { return v.draw(ui.Gate(title), view) }

func (v *visit) draw(frame, view templ.Component) error {
	ctx, err := v.viewContext()
	if err != nil {
		return err
	}
	return v.render(ctx, frame, view)
}

// render draws to memory first, so that a failure gives an error page and not half of this one.
func (v *visit) render(ctx context.Context, frame, view templ.Component) error {
	var html bytes.Buffer
	if err := frame.Render(templ.WithChildren(ctx, view), &html); err != nil {
		return err
	}
	// A page leaves out the forms that its reader may not send, and so what they would say.
	if v.denial != nil && !bytes.Contains(html.Bytes(), []byte(templ.EscapeString(v.denial.Message))) {
		return v.denial
	}
	setPageHeaders(v)
	return v.HTMLBlob(v.status, html.Bytes())
}

func (v *visit) viewContext() (context.Context, error) {
	token, _ := v.Get(csrfKey).(string)
	settings, err := v.app.Billing.Settings(v.ctx)
	return ui.WithEnv(v.ctx, ui.Env{CSRFToken: token, Currency: settings.Currency, Address: *v.Request().URL}), err
}
