package python

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"

	"skillyard/internal/sandbox"
)

// frameKind is a frame's first byte. A four-byte length and a body follow it.
type frameKind byte

// The frames of a call, in their order. harness/skillyard_harness/channel.py is the other side.
const (
	setupFrame   frameKind = 's' // to the call: its limits and variables
	readyFrame   frameKind = 'r' // from the call: it is fenced in
	inputFrame   frameKind = 'i' // to the call
	callFrame    frameKind = 'c' // from the call, any number of times: it asks for another skill
	answerFrame  frameKind = 'a' // to the call: how that skill ended
	verdictFrame frameKind = 'v' // from the call: how the skill ended
	dataFrame    frameKind = 'd' // from the call: the result, after a success
)

var (
	errFrameTooLarge = errors.New("the frame is too large")
	errGarbled       = errors.New("the frame is not the one expected")
)

func writeFrame(w io.Writer, kind frameKind, body []byte) error {
	frame := binary.BigEndian.AppendUint32([]byte{byte(kind)}, uint32(len(body))) //nolint:gosec // Input is capped far lower.
	_, err := w.Write(append(frame, body...))
	return err
}

// frameHeader is not to be trusted: the skill can write to its channel too.
type frameHeader struct {
	kind frameKind
	size int64
}

func readHeader(r io.Reader) (frameHeader, error) {
	var header [5]byte
	_, err := io.ReadFull(r, header[:])
	return frameHeader{frameKind(header[0]), int64(binary.BigEndian.Uint32(header[1:]))}, err
}

func (h frameHeader) read(r io.Reader, kind frameKind, limit int64) ([]byte, error) {
	if h.kind != kind {
		return nil, errGarbled
	}
	if h.size > limit {
		return nil, errFrameTooLarge
	}
	body := make([]byte, h.size)
	_, err := io.ReadFull(r, body)
	return body, err
}

func readFrame(r io.Reader, kind frameKind, limit int64) ([]byte, error) {
	header, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	return header.read(r, kind, limit)
}

// readReady also learns the call's process number, as the host knows it.
func readReady(channel *os.File) (pid int, err error) {
	var header [5]byte
	n, pid, err := sandbox.ReadWithSender(channel, header[:])
	if err == nil {
		_, err = readFrame(io.MultiReader(bytes.NewReader(header[:n]), channel), readyFrame, 0)
	}
	return pid, err
}
