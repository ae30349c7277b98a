//go:build !linux

package sandbox

import "errors"

func syscallFilter() ([]byte, error) { return nil, errors.ErrUnsupported }

func withDetours([]Mount, func() error) error { return errors.ErrUnsupported }
