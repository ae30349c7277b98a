package ui

import "context"

// Here is the page's own address, from its first page, with some parameters replaced. An empty value removes one.
func Here(ctx context.Context, pairs ...string) string {
	address := envOf(ctx).Address
	query := address.Query()
	query.Del("cursor")
	for i := 0; i < len(pairs); i += 2 {
		if query.Del(pairs[i]); pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	address.RawQuery = query.Encode()
	return address.RequestURI()
}

// Current is the page's own address, as it is.
func Current(ctx context.Context) string {
	address := envOf(ctx).Address
	return address.RequestURI()
}
