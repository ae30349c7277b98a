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

// readFrame trusts nothing: the skill can write to its channel too.
func readFrame(r io.Reader, kind frameKind, limit int64) ([]byte, error) {
	var header [5]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return nil, err
	}
	if frameKind(header[0]) != kind {
		return nil, errGarbled
	}
	size := int64(binary.BigEndian.Uint32(header[1:]))
	if size > limit {
		return nil, errFrameTooLarge
	}
	body := make([]byte, size)
	_, err := io.ReadFull(r, body)
	return body, err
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
