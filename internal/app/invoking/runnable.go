package invoking

import (
	"context"

	"skillyard/internal/bundle"
	"skillyard/internal/catalog"
	"skillyard/internal/gateway"
)

// Runnable makes a version ready to run.
func (s *Service) Runnable(v *catalog.Version) (*gateway.Runnable, error) {
	key := gateway.Content{VersionID: v.ID, Digest: v.BundleDigest}
	if ready, ok := s.runnables.Get(key); ok {
		// Overrides change these two, and nothing else.
		if ready.Manifest.Limits != v.Manifest.Limits || ready.Manifest.Breaker != v.Manifest.Breaker {
			ready = new(*ready)
			ready.Manifest = v.Manifest
			s.runnables.Set(key, ready)
		}
		return ready, nil
	}
	ready, err := gateway.Prepare(v.ID, gateway.Program{
		Manifest: v.Manifest, Digest: v.BundleDigest,
		Files: func(ctx context.Context) (bundle.Files, error) { return catalog.Files(s.DB.Read(ctx), v.BundleDigest) },
	})
	if err == nil {
		s.runnables.Set(key, ready)
	}
	return ready, err
}
