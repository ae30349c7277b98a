package server

import (
	"context"
	"fmt"

	"skillyard/internal/app"
	"skillyard/internal/db"
	"skillyard/internal/db/cluster"
	"skillyard/internal/egress"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	httpskill "skillyard/internal/runner/http"
	"skillyard/internal/runner/python"
	"skillyard/internal/sandbox"
	"skillyard/migrations"
)

func (s *Server) openDeps(ctx context.Context) (deps app.Deps, err error) {
	guard, err := egress.Parse(s.settings.AllowEgress)
	if err != nil {
		return deps, fmt.Errorf("--allow-egress: %w", err)
	}
	deps = app.Deps{Clock: s.Clock, Log: s.Log, MaxBundleBytes: int64(s.settings.MaxBundleSize)}
	if deps.DB, err = s.openDatabase(ctx); err != nil {
		return deps, err
	}
	if deps.ResultKeys, err = s.resultKeys(ctx, deps.DB); err != nil {
		return deps, err
	}

	deps.Sandbox = sandbox.New(sandbox.Config{Off: s.settings.Sandbox == "off", Python: s.settings.Python, Log: s.Log})
	maxOutput := int64(s.settings.MaxCallSize)
	pythonRunner := python.New(deps.Sandbox, python.Config{MaxOutputBytes: maxOutput})
	s.onStop(pythonRunner.Close)
	httpRunner := httpskill.New(guard, maxOutput)
	s.onStop(httpRunner.Close)
	deps.Runners = map[manifest.Kind]gateway.Runner{manifest.Python: pythonRunner, manifest.HTTP: httpRunner}
	return deps, nil
}

func (s *Server) openDatabase(ctx context.Context) (*db.DB, error) {
	url := s.settings.DatabaseURL
	if url == "" {
		private, err := cluster.Start(ctx, s.settings.Data, s.Log)
		if err != nil {
			return nil, err
		}
		s.onStop(func() {
			if err := private.Stop(); err != nil {
				s.Log.Error("the private database did not stop", "error", err)
			}
		})
		url = private.URL()
	}
	database, err := db.Open(ctx, url)
	if err != nil {
		return nil, err
	}
	s.onStop(database.Close)
	return database, database.Migrate(ctx, migrations.Files)
}
