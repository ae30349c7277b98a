// Package request is what the portal and the API both need to read from an HTTP request, and to say of a fault.
package request

import (
	"net"
	"net/http"
)

// Address is the network address that a request came from.
func Address(r *http.Request) string {
	host, _, err := net.SplitHostPort(r.RemoteAddr)
	if err != nil {
		return r.RemoteAddr
	}
	return host
}

// BaseURL is the start of links to this server: publicURL if it is set, else what the request used.
func BaseURL(r *http.Request, publicURL string) string {
	if publicURL != "" {
		return publicURL
	}
	return "http://" + r.Host
}
