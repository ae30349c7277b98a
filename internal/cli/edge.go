package cli

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"skillyard/internal/config"
	"skillyard/internal/edge"
	"skillyard/internal/fault"
	"skillyard/web/api"
)

// edgeGrace is how long running calls have to finish at a stop.
const edgeGrace = 30 * time.Second

type edgeCommand struct {
	connection
	Listen      string        `default:"127.0.0.1:8081" help:"Address to listen on."`
	Data        string        `default:"skillyard-edge" type:"path" help:"Folder for the pulled skills, and the counts not yet reported."`
	SyncEvery   time.Duration `default:"1m" help:"How often to report counts and look for changes."`
	Sandbox     string        `default:"on" enum:"on,off" help:"With off, Python skills run with your own rights, and can reach the network."`
	Python      string        `placeholder:"PATH" predictor:"path" help:"Python interpreter for skills, if not the system's."`
	MaxCallSize config.Size   `default:"16MiB" help:"Largest request to a skill, and largest answer."`
}

func (c *edgeCommand) Run(ctx context.Context, t Terminal) (err error) {
	if c.SyncEvery <= 0 {
		return usage("--sync-every must be more than zero, such as 1m.")
	}
	address, key, err := c.credentials()
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(t.Err, nil))
	device, err := edge.Open(edge.Config{
		URL: address, Key: key, Folder: c.Data, SandboxOff: c.Sandbox == "off", Python: c.Python, MaxCallBytes: int64(c.MaxCallSize), Log: log,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.Close()) }()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return fault.New(fault.Unavailable, "Cannot listen on %s: %v. Give another --listen.", c.Listen, err)
	}
	defer func() { _ = listener.Close() }()
	if !device.Pulled() {
		if err := device.Sync(ctx); !device.Pulled() {
			t.note("Nothing has been pulled into %s yet, so this start needs the server.", c.Data)
			return err
		}
	}
	device.Rest()

	ctx, stop := context.WithCancel(ctx)
	var syncing sync.WaitGroup
	syncing.Go(func() { device.KeepInStep(ctx, c.SyncEvery) })
	defer syncing.Wait()
	defer stop()
	t.say("Skillyard is at http://%s", listener.Addr())
	return serveUntil(ctx, listener, &http.Server{
		Handler: api.OnDevice(device, int64(c.MaxCallSize), log), ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
	})
}

func serveUntil(ctx context.Context, listener net.Listener, server *http.Server) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), edgeGrace)
	defer cancel()
	_ = server.Shutdown(grace)
	return server.Close()
}
