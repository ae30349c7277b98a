package openapi

import (
	"errors"
	"net/url"
	"strings"

	"skillyard/internal/manifest"
)

const maxAddress = 2000

var errNoServer = errors.New("the document does not give its server's full address, so it needs a base URL")

func (o *operation) readServer() error {
	servers := o.doc.root.list("servers")
	for _, nearer := range []*object{o.item, o.spec} {
		if own := nearer.list("servers"); len(own) > 0 {
			servers = own
		}
	}
	if base := o.doc.BaseURL; base != "" {
		o.Endpoints.HTTP = base
		if given, _ := url.Parse(base); len(servers) > 0 && strings.Trim(given.Path, "/") == "" {
			if relative, err := url.Parse(addressOf(asObject(servers[0]))); err == nil && relative.Scheme == "" && relative.Host == "" && strings.HasPrefix(relative.Path, "/") {
				given.Path = relative.Path
				o.Endpoints.HTTP = given.String()
			}
		}
		return nil
	}
	for _, server := range servers {
		address := addressOf(asObject(server))
		if strings.HasPrefix(address, "//") {
			address = "https:" + address
		}
		if !o.doc.spend(stepWork + len(address)) {
			return errTooMuch
		}
		if isWebAddress(address) {
			o.Endpoints.HTTP = address
			return nil
		}
	}
	return errNoServer
}

// addressOf gives each variable its default. It is empty if one has none.
func addressOf(server *object) string {
	if len(server.text("url")) > maxAddress {
		return ""
	}
	address := manifest.PathVariable.ReplaceAllStringFunc(server.text("url"), func(found string) string {
		variable := server.child("variables").child(strings.Trim(found, "{}"))
		if !variable.has("default") || len(variable.text("default")) > maxAddress {
			return found
		}
		return variable.text("default")
	})
	if strings.Contains(address, "{") {
		return ""
	}
	return address
}

func isWebAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil && !strings.Contains(address, "{")
}
