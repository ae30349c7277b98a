package server

import (
	"context"
	"sync"

	"skillyard/internal/app"
	"skillyard/internal/demo"
)

// startDemo opens the demo, keeps it busy until the server stops, and returns how to get into it.
func (s *Server) startDemo(ctx context.Context, deps app.Deps, address string) (string, error) {
	d, err := demo.Open(ctx, s.App, deps, s.settings.Data)
	if err != nil {
		return "", err
	}
	s.demoSignIns = d.SignIns()
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	var trickle sync.WaitGroup
	trickle.Go(func() { d.Trickle(running) })
	s.onStop(func() { stop(); trickle.Wait() })
	return d.Announcement(address), nil
}
