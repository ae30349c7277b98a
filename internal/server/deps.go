package server

import (
	"cmp"
	"context"
	"path/filepath"

	"skillyard/internal/app"
	"skillyard/internal/db"
	"skillyard/internal/db/cluster"
	"skillyard/internal/gateway"
	"skillyard/internal/queue"
	"skillyard/internal/runner"
	"skillyard/internal/runner/python"
	"skillyard/internal/search"
	"skillyard/internal/smtp"
	"skillyard/internal/telemetry"
	"skillyard/migrations"
)

func (s *Server) openDeps(ctx context.Context) (deps app.Deps, err error) {
	deps = app.Deps{Clock: s.Clock, Log: s.Log, DataFolder: s.settings.Data, NestedSpendCap: s.settings.NestedSpendCap, MaxBundleBytes: int64(s.settings.MaxBundleSize)}
	if deps.Spans, err = telemetry.New(s.settings.OTLPEndpoint, s.settings.OTLPHeaders, s.Log); err != nil {
		return deps, err
	}
	s.onStop(deps.Spans.Close)
	if deps.Embedder, err = search.NewEmbedder(s.settings.EmbeddingsURL, s.settings.EmbeddingsModel, s.settings.EmbeddingsKey, s.settings.EmbeddingsFloor); err != nil {
		return deps, err
	}
	deps.PublicURL = cmp.Or(s.settings.PublicURL, s.URL)
	if deps.Mail, err = smtp.New(s.settings.SMTPURL, s.settings.MailFrom); err != nil {
		return deps, err
	}
	if deps.DB, err = s.openDatabase(ctx); err != nil {
		return deps, err
	}
	if deps.Queue, err = queue.Open(ctx, deps.DB, s.Log); err != nil {
		return deps, err
	}
	if deps.ResultKeys, err = s.resultKeys(ctx, deps.DB); err != nil {
		return deps, err
	}
	if deps.SecretKeys, err = s.secretKeys(ctx, deps.DB); err != nil {
		return deps, err
	}

	deps.Runners, err = runner.New(runner.Config{
		SandboxOff: s.settings.Sandbox == "off", Python: s.settings.Python, AllowEgress: s.settings.AllowEgress,
		MaxOutputBytes: int64(s.settings.MaxCallSize), Log: s.Log,
		Packages: python.Packages{Dir: filepath.Join(s.settings.Data, "packages"), IndexURL: s.settings.PackageIndex, Base: s.settings.BasePackages},
		OnDrift: func(ctx context.Context, program *gateway.Program, reason string) {
			s.App.Publishing.ReportDrift(ctx, program, reason)
		},
	})
	if err != nil {
		return deps, err
	}
	s.onStop(deps.Runners.Close)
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
