package wasm

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// Header starts every WebAssembly module.
const Header = "\x00asm\x01\x00\x00\x00"

// The sections that tame reads, by their ids in the binary format.
const (
	customSection    = 0
	tableSection     = 4
	startSection     = 8
	codeSection      = 10
	dataSection      = 11
	dataCountSection = 12
)

const (
	// These limits are far beyond what compilers ask for.
	maxLocals       = 50_000
	maxTables       = 8
	maxTableEntries = 1 << 19
	// maxGap is the longest run of zeros that is written out to join two pieces of data.
	maxGap = 64

	emptyLoop = "\x03\x40\x0b"
	i32Const  = 0x41
	end       = 0x0b
)

var errCutOff = errors.New("it is cut off or damaged")

// tame rewrites a module so that the limits of a call hold for all of it, and so that it starts sooner.
// What it computes does not change. Names and debugging data are left out.
func tame(file []byte) ([]byte, error) {
	rest, ok := bytes.CutPrefix(file, []byte(Header))
	if !ok {
		return nil, errors.New("it lacks the header of one")
	}
	in, out, numberedData := &cursor{rest: rest}, []byte(Header), false
	for len(in.rest) > 0 {
		id, body := in.byte(), in.sized()
		section := &cursor{rest: body}
		switch id {
		case customSection:
			continue
		case tableSection:
			body = capTables(section)
		case codeSection:
			body = checkOnEntry(section)
		case dataCountSection:
			numberedData = true
		case dataSection:
			if joined, ok := joinData(section); ok && !numberedData {
				body = joined
			}
		case startSection:
		default:
			section.count() // wazero would allocate whatever it says.
		}
		if section.err != nil {
			return nil, section.err
		}
		out = appendSized(append(out, id), body)
	}
	return out, in.err
}

// checkOnEntry starts each function with an empty loop. wazero looks at the deadline, and lets Go's
// collector run, only in loops, so code that merely recurses could otherwise never be stopped.
func checkOnEntry(in *cursor) []byte {
	count := in.count()
	out := binary.AppendUvarint(make([]byte, 0, len(in.rest)+4*int(count)), count)
	for range count {
		body := in.sized()
		code, locals := &cursor{rest: body}, uint64(0)
		for range code.count() {
			locals += code.number()
			code.byte()
		}
		if code.err != nil {
			in.fail(code.err)
		} else if locals > maxLocals {
			in.fail(fmt.Errorf("a function has more than %d local variables", maxLocals))
		}
		out = binary.AppendUvarint(out, uint64(len(body)+len(emptyLoop)))
		out = append(append(append(out, body[:len(body)-len(code.rest)]...), emptyLoop...), code.rest...)
	}
	return append(out, in.rest...)
}

// capTables gives each table a maximum, since tables lie outside the memory that memory_mb limits.
func capTables(in *cursor) []byte {
	count := in.count()
	out := binary.AppendUvarint(nil, count)
	for range count {
		kind, bounded, least, most := in.byte(), in.byte(), in.number(), uint64(maxTableEntries)
		if bounded == 1 {
			most = min(most, in.number())
		}
		if count > maxTables || least > maxTableEntries {
			in.fail(fmt.Errorf("it has more than %d tables, or one of more than %d entries", maxTables, maxTableEntries))
		}
		out = binary.AppendUvarint(binary.AppendUvarint(append(out, kind, 1), least), most)
	}
	return append(out, in.rest...)
}

// piece is some of a module's initial data. head is the bytes that say where it goes.
type piece struct {
	at         uint64
	head, data []byte
}

// joinData joins neighbouring pieces of initial data. Go's linker makes tens of thousands, and placing
// them one by one takes most of a short call. ok is false unless all lie apart, at fixed addresses.
func joinData(in *cursor) (section []byte, ok bool) {
	var pieces, joined []piece
	for range in.count() {
		before := in.rest
		if in.byte() != 0 || in.byte() != i32Const {
			return nil, false
		}
		// An address is signed, and reads the same unsigned while its sign bit is clear.
		at, size := binary.Uvarint(in.rest)
		if size <= 0 || size > binary.MaxVarintLen32 || in.take(uint64(size))[size-1]&0x40 != 0 || in.byte() != end {
			return nil, false
		}
		head := before[:len(before)-len(in.rest)]
		pieces = append(pieces, piece{at, head, in.sized()})
	}
	slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.at, b.at) })
	var reached uint64
	for _, p := range pieces {
		switch {
		case p.at < reached:
			return nil, false
		case len(joined) > 0 && p.at-reached <= maxGap:
			last := &joined[len(joined)-1]
			last.data = append(append(last.data, make([]byte, p.at-reached)...), p.data...)
		default:
			joined = append(joined, piece{p.at, p.head, bytes.Clone(p.data)})
		}
		reached = p.at + uint64(len(p.data))
	}
	section = binary.AppendUvarint(nil, uint64(len(joined)))
	for _, p := range joined {
		section = appendSized(append(section, p.head...), p.data)
	}
	return section, len(in.rest) == 0
}

func appendSized(out, content []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(content))), content...)
}

// cursor reads the binary format. After its first error it has nothing left, and gives zeros.
type cursor struct {
	rest []byte
	err  error
}

func (c *cursor) fail(err error) {
	if c.rest = nil; c.err == nil {
		c.err = err
	}
}

func (c *cursor) take(n uint64) (taken []byte) {
	if n > uint64(len(c.rest)) {
		c.fail(errCutOff)
		return nil
	}
	taken, c.rest = c.rest[:n], c.rest[n:]
	return taken
}

func (c *cursor) byte() byte {
	if taken := c.take(1); len(taken) > 0 {
		return taken[0]
	}
	return 0
}

func (c *cursor) number() uint64 {
	n, size := binary.Uvarint(c.rest)
	if size <= 0 || size > binary.MaxVarintLen32 {
		c.fail(errCutOff)
		return 0
	}
	c.rest = c.rest[size:]
	return n
}

// count reads the length of a list, each of whose items takes a byte at least.
func (c *cursor) count() uint64 {
	n := c.number()
	if n > uint64(len(c.rest)) {
		c.fail(errCutOff)
		return 0
	}
	return n
}

func (c *cursor) sized() []byte { return c.take(c.number()) }
