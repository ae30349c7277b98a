//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"os"
)

// Only Linux has a sandbox. Elsewhere it is off, and nothing here has work to do.

func syscallFilter() ([]byte, error) { return nil, errors.ErrUnsupported }

func withDetours([]Mount, func() error) error { return errors.ErrUnsupported }

// NoticeFilter is empty.
func NoticeFilter() (program []byte, seccompCall int) { return nil, 0 }

// NameSenders does nothing.
func NameSenders(int) error { return nil }

// ReadWithSender reads, and gives no process.
func ReadWithSender(file *os.File, buffer []byte) (n, pid int, err error) {
	n, err = file.Read(buffer)
	return n, 0, err
}

// Switchboard relays nothing.
type Switchboard struct{}

// NewSwitchboard makes one.
func NewSwitchboard() *Switchboard { return &Switchboard{} }

// Serve fails.
func (*Switchboard) Serve([]int) (stop func(), err error) { return nil, errors.ErrUnsupported }

// Join does nothing.
func (*Switchboard) Join(context.Context, int, Network) (leave func()) { return func() {} }

// Err says that there is no relay.
func (*Switchboard) Err() error { return errors.ErrUnsupported }
