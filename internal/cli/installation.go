package cli

import "log/slog"

// installation is the flags that find a server's data. They mean what they do for serve.
type installation struct {
	Data        string `default:"skillyard-data" type:"path" help:"The server's data folder."`
	DatabaseURL string `name:"database-url" placeholder:"URL" help:"The server's PostgreSQL, if it has no private cluster."`
}

func (t Terminal) warnings() *slog.Logger {
	return slog.New(slog.NewTextHandler(t.Err, &slog.HandlerOptions{Level: slog.LevelWarn}))
}
