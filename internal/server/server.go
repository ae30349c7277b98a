// Package server starts and stops a whole Skillyard: database, use cases, jobs and HTTP.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"

	"skillyard/internal/app"
	"skillyard/internal/clock"
	"skillyard/internal/config"
	"skillyard/internal/demo"
	"skillyard/internal/jobs"
	"skillyard/web"
)

// Options is what a server takes from its surroundings.
type Options struct {
	Log   *slog.Logger
	Clock clock.Clock
	// Out gets what the operator must read: the address and how to sign in.
	Out io.Writer
}

// Server is a running Skillyard.
type Server struct {
	App *app.App
	// URL is where it listens.
	URL string
	// Failed gets an error if it stops listening by itself.
	Failed <-chan error
	// StopJobs ends the scheduled and queued work, and leaves requests answered.
	StopJobs func()

	settings    config.Server
	demoSignIns []demo.SignIn
	Options
	// undo stops what was started, last first.
	undo []func()
	once sync.Once
}

// Start returns once the server answers requests.
func Start(ctx context.Context, settings config.Server, options Options) (*Server, error) {
	s := &Server{settings: settings, Options: options}
	if err := s.start(ctx); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Stop takes no more requests, lets running calls finish, and ends everything else.
func (s *Server) Stop() {
	s.once.Do(func() {
		for _, undo := range slices.Backward(s.undo) {
			undo()
		}
	})
}

func (s *Server) onStop(undo func()) { s.undo = append(s.undo, undo) }

func (s *Server) start(ctx context.Context) error {
	// First, so that a port in use fails before anything slow.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.settings.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	s.onStop(func() { _ = listener.Close() })
	s.URL = "http://" + listener.Addr().String()

	deps, err := s.openDeps(ctx)
	if err != nil {
		return err
	}
	if s.App, err = app.New(deps); err != nil {
		return err
	}
	s.onStop(s.App.Close)
	welcome, err := s.prepare(ctx, deps)
	if err != nil {
		return err
	}
	// After the demo's load, whose holds would look long expired.
	stopJobs, err := jobs.Start(s.App, s.Log)
	if err != nil {
		return err
	}
	s.StopJobs = sync.OnceFunc(stopJobs)
	s.onStop(s.StopJobs)
	if _, err = io.WriteString(s.Out, welcome); err != nil {
		return err
	}
	s.serve(listener)
	return nil
}

func (s *Server) serve(listener net.Listener) {
	handler := &leaving{Handler: web.New(s.App, s.settings, s.demoSignIns...)}
	httpServer := &http.Server{
		Handler:  handler,
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	s.Failed = failed
	go func() {
		if err := clientPatience.serve(httpServer, listener); !errors.Is(err, http.ErrServerClosed) {
			failed <- err
		}
	}()
	s.Log.Info("listening", "url", s.URL)
	s.onStop(func() {
		handler.announce(s.settings.StopDelay)
		ctx, cancel := context.WithTimeout(context.Background(), s.settings.StopTimeout)
		defer cancel()
		// Beside the requests, so that together they take no more than the one timeout.
		var pending sync.WaitGroup
		pending.Go(func() { s.App.Deferring.Drain(s.settings.StopTimeout) })
		defer pending.Wait()
		if err := httpServer.Shutdown(ctx); err != nil {
			s.Log.Warn("some requests were still running at --stop-timeout; their holds will be released")
			_ = httpServer.Close()
		}
	})
}
