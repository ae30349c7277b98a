package wasm

import (
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"
)

// maxMemoryMB is all that a module can address.
const maxMemoryMB = 4096

// memory is one instance's. It lies outside Go's heap, so it grows with no copy, costs only the
// pages that are touched, and goes back to the system as the call ends.
type memory struct {
	space  []byte
	ranOut bool
}

func reserve(limitMB int) (*memory, error) {
	space, err := unix.Mmap(-1, 0, min(limitMB, maxMemoryMB)<<20, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	return &memory{space: space}, err
}

func (m *memory) release() { _ = unix.Munmap(m.space) }

// Allocate implements experimental.MemoryAllocator. A module has one memory.
func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

// Reallocate implements experimental.LinearMemory.
func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.space)) {
		m.ranOut = true
		return nil
	}
	return m.space[:size:size]
}

// Free leaves the work to release, since wazero frees an instance while its code is still on the stack.
func (*memory) Free() {}
