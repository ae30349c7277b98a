package cli

import (
	"context"
	"io"
	"log/slog"
	"runtime"

	"skillyard/internal/clock"
	"skillyard/internal/config"
	"skillyard/internal/server"
)

type serveCommand struct{ config.Server }

func (c *serveCommand) Run(ctx context.Context, terminal Terminal) error {
	log, err := c.logger(terminal.Err)
	if err != nil {
		return err
	}
	// The live heap is so small that the collector would run many times a second under load. These
	// pages are never touched, so they take no memory, but they count toward when it next runs.
	ballast := make([]byte, 32<<20)
	defer runtime.KeepAlive(ballast)
	running, err := server.Start(ctx, c.Server, server.Options{Log: log, Clock: clock.System{}, Out: terminal.Out})
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	defer running.Stop()
	select {
	case err := <-running.Failed:
		return err
	case <-ctx.Done():
		log.Info("stopping; running calls may finish")
		return nil
	}
}

func (c *serveCommand) logger(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(c.LogLevel)); err != nil {
		return nil, err
	}
	options := &slog.HandlerOptions{Level: level}
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return slog.New(slog.NewTextHandler(w, options)), nil
}
