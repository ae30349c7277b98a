package web

import (
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"skillyard/internal/app/accounts"
	"skillyard/internal/text"
	"skillyard/web/request"
)

const (
	sessionCookie = "skillyard_session"
	csrfCookie    = "skillyard_csrf"
	teamCookie    = "skillyard_team"
	doneCookie    = "skillyard_done"
	refusedCookie = "skillyard_refused"

	// longestFlash keeps a message in any script under a browser's 4 KiB for a cookie.
	longestFlash = 300
)

func (v *visit) overTLS() bool { return request.OverTLS(v.Request(), v.settings.PublicURL) }

func (v *visit) setCookie(name, value string, lifetime time.Duration) {
	v.SetCookie(&http.Cookie{
		Name: name, Value: url.QueryEscape(value), Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: v.overTLS(),
	})
}

func (v *visit) dropCookie(name string) { v.setCookie(name, "", -time.Second) }

// cookie is empty if the cookie is missing or is not one that we wrote.
func (v *visit) cookie(name string) string {
	cookie, err := v.Cookie(name)
	if err != nil {
		return ""
	}
	value, _ := url.QueryUnescape(cookie.Value)
	return value
}

func (v *visit) startSession(secret string) {
	v.setCookie(sessionCookie, secret, accounts.SessionLifetime)
}

func (v *visit) setFlash(name, message string) {
	v.setCookie(name, text.Clip(message, longestFlash), time.Minute)
}

func (v *visit) takeFlash(name string) string {
	message := v.cookie(name)
	if message != "" {
		v.dropCookie(name)
	}
	return message
}

// localPath is path if a browser would read it as a place on this site, and otherwise the home page.
func localPath(path string) string {
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) ||
		strings.ContainsFunc(path, unicode.IsControl) {
		return "/"
	}
	return path
}
