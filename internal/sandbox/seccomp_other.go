//go:build !linux

package sandbox

import "errors"

func syscallFilter() ([]byte, error) { return nil, errors.ErrUnsupported }
