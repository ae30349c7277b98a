package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

const stamp = ` AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')`

// The SQL for the text that a link hashes, of an entry e or a batch b. The database's triggers make the
// links; these are written out again so that verifying trusts no function that is stored there.
const (
	EntryRecord = `jsonb_build_object('id', e.id, 'at', to_char(e.at` + stamp + `, 'actor', e.actor,
		'actor_name', e.actor_name, 'address', e.address, 'action', e.action, 'team_id', e.team_id,
		'target', e.target, 'before', e.before, 'after', e.after)::text`
	BatchRecord = `jsonb_build_object('batch', b.id, 'at', to_char(b.at` + stamp + `,
		'after_serial', b.after_serial, 'last_serial', b.last_serial, 'calls', b.calls,
		'latest_call', to_char(b.latest_call` + stamp + `, 'digest', encode(b.digest, 'hex'))::text`
)

// Link ties one entry, or one batch of calls, to all that came before.
type Link struct {
	Position, EntryID, BatchID int64
	Previous, Hash             []byte
}

func (l Link) hashOf(record string) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %x %s", l.Position, l.Previous, record))
	return sum[:]
}

// name starts a sentence about what the link holds.
func (l Link) name() string {
	if l.BatchID != 0 {
		return fmt.Sprint("Batch ", l.BatchID, " of calls")
	}
	return fmt.Sprint("Entry ", l.EntryID)
}

// Head is the chain's end at some moment. Kept elsewhere, it proves all that came before it.
type Head struct {
	Position int64
	Hash     []byte
}

func (h Head) String() string { return fmt.Sprintf("%d:%x", h.Position, h.Hash) }

var headPattern = regexp.MustCompile(`^(\d{1,18}):([0-9a-fA-F]{64})$`)

// ParseHead reads what String wrote, also if a mail or an editor has wrapped it.
func ParseHead(written string) (Head, error) {
	parts := headPattern.FindStringSubmatch(strings.Trim(strings.Join(strings.Fields(written), ""), "\uFEFF\""))
	if parts == nil {
		return Head{}, fault.Field("head", "A head is a number, a colon and 64 hex digits, as it was exported.")
	}
	// The pattern lets through only what these can read.
	position, _ := strconv.ParseInt(parts[1], 10, 64)
	hash, _ := hex.DecodeString(parts[2])
	return Head{position, hash}, nil
}

// ReadHead returns the chain's end.
func ReadHead(tx db.Tx) (Head, error) {
	last, err := lastLink(tx)
	return Head{last.Position, last.Hash}, err
}

func lastLink(tx db.Tx) (last Link, err error) {
	err = tx.Raw("SELECT * FROM audit_head").Scan(&last).Error
	return last, err
}
