package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"skillyard/static"
	"skillyard/web/request"
)

const (
	pagePolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	// dataPolicy leaves a browser that opens anything but a page with no script, no form and no origin.
	dataPolicy   = "default-src 'none'; frame-ancestors 'none'; sandbox"
	deviceRights = "camera=(), microphone=(), geolocation=(), payment=(), usb=(), display-capture=()"
)

// guardReplies treats every reply as data that nobody may run, embed or keep. A page or an asset then says otherwise.
func guardReplies(publicURL string) echo.MiddlewareFunc {
	// Replies share these values, so that a call allocates none.
	policy, noSniff, sameOrigin, noStore := []string{dataPolicy}, []string{"nosniff"}, []string{"same-origin"}, []string{"no-store"}
	// Subdomains are left out: they may be other people's.
	tlsForAYear := []string{"max-age=31536000"}
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			header := c.Response().Header()
			header["Content-Security-Policy"] = policy
			header["X-Content-Type-Options"] = noSniff
			header["Cross-Origin-Resource-Policy"] = sameOrigin
			header["Cache-Control"] = noStore
			if request.OverTLS(c.Request(), publicURL) {
				header["Strict-Transport-Security"] = tlsForAYear
			}
			return next(c)
		}
	}
}

// setPageHeaders lets a page use our own styles and script, and keeps its address, which may hold a token, from other sites.
// They are not for downloads: a browser refuses a sandboxed reply that has an opener policy.
func setPageHeaders(c echo.Context) {
	header := c.Response().Header()
	header.Set("Content-Security-Policy", pagePolicy)
	header.Set("X-Frame-Options", "DENY")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Permissions-Policy", deviceRights)
}

func serveAsset(asset static.Asset) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		return c.Blob(http.StatusOK, asset.ContentType, asset.Body)
	}
}
