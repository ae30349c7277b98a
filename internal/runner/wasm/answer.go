package wasm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/text"
)

const (
	// refusalStatus is EX_DATAERR of sysexits.h. No language's crash exits with it.
	refusalStatus = 65
	unitsLabel    = "Skill-Units:"
	maxCode       = 64
	maxMessage    = 2000
)

// success takes standard output as the data. Units count only on the last line of standard error, so
// that a caller's text in the log cannot set the price. It returns the log without that line.
func success(output, printed []byte) (reply gateway.Reply, log []byte) {
	if reply.Data = trimmed(output); len(reply.Data) == 0 {
		return failed("The skill exited with status 0, but wrote no JSON to standard output."), printed
	}
	reply.Outcome = gateway.Succeeded
	last := bytes.LastIndexByte(bytes.TrimRight(printed, "\r\n"), '\n') + 1
	written, reported := bytes.CutPrefix(printed[last:], []byte(unitsLabel))
	if !reported {
		return reply, printed
	}
	units, err := strconv.ParseUint(string(bytes.TrimSpace(written)), 10, 63)
	if err != nil {
		return failed("The skill's %s must be followed by a whole number from 0 up.", unitsLabel), printed
	}
	reply.Units = new(int64(units))
	return reply, printed[:last]
}

func refusal(output []byte) gateway.Reply {
	var said struct {
		Code    string `json:"error_code"`
		Message string `json:"message"`
	}
	if err := json.Unmarshal(trimmed(output), &said); err != nil {
		return failed(`The skill exited with status %d to refuse, but did not write {"error_code": "…", "message": "…"} to standard output.`, refusalStatus)
	}
	code, message := text.Clip(strings.TrimSpace(said.Code), maxCode), text.Clip(said.Message, maxMessage)
	return gateway.Reply{Outcome: gateway.Refused, Err: fault.Refusal(cmp.Or(code, "REFUSED"), cmp.Or(message, "The skill refused the call."))}
}

func trimmed(output []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(output, []byte("\uFEFF")))
}
