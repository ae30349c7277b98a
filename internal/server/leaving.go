package server

import (
	"net/http"
	"sync/atomic"
	"time"
)

// leaving lets a load balancer move away before the listener closes.
type leaving struct {
	http.Handler
	announced atomic.Bool
}

// announce turns readiness off, and goes on answering for a while.
func (l *leaving) announce(delay time.Duration) {
	l.announced.Store(true)
	time.Sleep(delay)
}

func (l *leaving) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if l.announced.Load() {
		// A connection ends with a reply that says so. Closing an idle one could cross a request on its way.
		w.Header().Set("Connection", "close")
		if r.URL.Path == "/readyz" {
			http.Error(w, "stopping", http.StatusServiceUnavailable)
			return
		}
	}
	l.Handler.ServeHTTP(w, r)
}
