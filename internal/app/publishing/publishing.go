// Package publishing is the use cases of a skill's owners: publishing versions and releasing them.
package publishing

import (
	"skillyard/internal/app/core"
	"skillyard/internal/manifest"
)

// Config is what publishing needs to know of this server.
type Config struct {
	MaxBundleBytes int64
	// CannotRun returns why this server cannot run such a skill, or nil if it can.
	CannotRun func(*manifest.Manifest) error
}

// Service holds the use cases.
type Service struct {
	*core.Core
	config Config
}

// New returns the use cases.
func New(c *core.Core, config Config) *Service { return &Service{Core: c, config: config} }
