package cli

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"skillyard/internal/fault"
	"skillyard/internal/schema"
)

const maxInputBytes = 1 << 30

// inputFlag is the --input of a call.
type inputFlag struct {
	Input string `short:"i" default:"{}" placeholder:"JSON" help:"A JSON object, @FILE, or - for standard input."`
}

func (f inputFlag) input(ctx context.Context, t Terminal) (json.RawMessage, error) {
	from := io.Reader(strings.NewReader(f.Input))
	if f.Input == "-" {
		from = t.In
	} else if name, ok := strings.CutPrefix(f.Input, "@"); ok {
		file, err := os.Open(name)
		if err != nil {
			return nil, unreadable(name, err)
		}
		defer func() { _ = file.Close() }()
		from = file
	}
	input, err := interruptible(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(asText(from), maxInputBytes+1)) })
	if err != nil {
		return nil, unreadable("The input", err)
	}
	if len(input) > maxInputBytes {
		return nil, fault.TooBig("The input", maxInputBytes)
	}
	value, err := schema.Decode(input)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, `The input %v. Give an object such as '{"name": "value"}', @FILE, or - for standard input.`, err)
	}
	if value == nil {
		return json.RawMessage("{}"), nil
	}
	return input, nil
}

// asText honours the byte order mark that Windows tools write.
func asText(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// interruptible gives up on a read when ctx ends, since Ctrl-C does not wake one.
func interruptible(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
