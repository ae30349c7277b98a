// Package request is what the portal and the API both need to read from an HTTP request, and to say of a fault.
package request

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// Bearer is the token in a request's Authorization header, or "" under any other scheme.
func Bearer(r *http.Request) string {
	scheme, secret, _ := strings.Cut(r.Header.Get(echo.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}

// Address is the network address that a request came from.
func Address(r *http.Request) string {
	host, _, err := net.SplitHostPort(r.RemoteAddr)
	if err != nil {
		return r.RemoteAddr
	}
	return host
}

// BehindProxies makes Address the client's, for requests that came through these proxies.
func BehindProxies(proxies []netip.Prefix) echo.MiddlewareFunc {
	options := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, p := range proxies {
		options = append(options, echo.TrustIPRange(&net.IPNet{IP: p.Masked().Addr().AsSlice(), Mask: net.CIDRMask(p.Bits(), p.Addr().BitLen())}))
	}
	client := echo.ExtractIPFromXFFHeader(options...)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			c.Request().RemoteAddr = net.JoinHostPort(client(c.Request()), "0")
			return next(c)
		}
	}
}

// Forwarded reports whether a request shows signs of a proxy. nginx by default adds no header, but speaks HTTP/1.0.
func Forwarded(r *http.Request) bool {
	return !r.ProtoAtLeast(1, 1) || slices.ContainsFunc([]string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip"},
		func(name string) bool { return r.Header.Get(name) != "" })
}

// BaseURL is the start of links to this server: publicURL if it is set, else what the request used.
func BaseURL(r *http.Request, publicURL string) string {
	if publicURL != "" {
		return publicURL
	}
	if OverTLS(r, "") {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// scheme believes any sender, who can only make their own replies stricter. Echo's default goes by the
// peer's address, which BehindProxies has replaced with the client's.
var scheme = echo.LegacySchemeExtractor()

// OverTLS reports whether the client reaches us through a proxy that speaks TLS.
func OverTLS(r *http.Request, publicURL string) bool {
	return strings.HasPrefix(publicURL, "https:") || scheme(r) == "https"
}
