package audit

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"time"

	"skillyard/internal/db"
)

// MaxProblems is how many problems a report names.
const MaxProblems = 100

// Report is what verifying found. Its problems are in the order of the chain, entries before calls.
type Report struct {
	Problems                            []string
	Entries, SealedCalls, UnsealedCalls int64
	// DroppedCalls were sealed, and went with those begun before KeptFrom. They are not among SealedCalls.
	DroppedCalls int64
	KeptFrom     time.Time
	Head         Head
}

func (r *Report) problem(format string, args ...any) {
	if len(r.Problems) < MaxProblems {
		r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
	}
}

// Verify works every hash out again, from one snapshot, and checks that the chain passes through a head
// that was kept elsewhere, if there is one. It must be the first thing that its transaction does.
func Verify(tx db.Tx, kept *Head) (Report, error) {
	r := Report{Problems: []string{}}
	// A snapshot does not keep a dropped partition in sight, so the lock comes first.
	if err := tx.Exec("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; LOCK TABLE calls IN ACCESS SHARE MODE").Error; err != nil {
		return r, err
	}
	for _, check := range []func(db.Tx) error{r.checkLinks, r.checkUnlinked, r.checkCalls} {
		if err := check(tx); err != nil {
			return r, err
		}
	}
	if kept == nil {
		return r, nil
	}
	return r, r.checkKept(tx, *kept)
}

var origin = Link{Hash: make([]byte, sha256.Size)}

func (r *Report) checkLinks(tx db.Tx) error {
	head, err := lastLink(tx)
	if err != nil {
		return err
	}
	r.Head = Head{head.Position, head.Hash}
	rows, err := tx.Raw(`
		SELECT l.position, coalesce(l.entry_id, 0), coalesce(l.batch_id, 0), l.previous, l.hash, coalesce(
			(SELECT ` + EntryRecord + ` FROM audit_entries e WHERE e.id = l.entry_id AND l.batch_id IS NULL),
			(SELECT ` + BatchRecord + ` FROM audit_batches b WHERE b.id = l.batch_id AND l.entry_id IS NULL), '')
		FROM audit_chain l ORDER BY l.position`).Rows()
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	last := origin
	for rows.Next() {
		var link Link
		var record string
		if err := rows.Scan(&link.Position, &link.EntryID, &link.BatchID, &link.Previous, &link.Hash, &record); err != nil {
			return err
		}
		r.checkLink(last, link, record)
		last = link
	}
	switch {
	case head.Position > last.Position:
		r.checkGap(last, head)
		r.problem("%s, the last, is missing from the chain.", head.name())
	case head.Position < last.Position:
		r.problem("The chain goes on past its head, from link %d to link %d.", head.Position+1, last.Position)
	case !bytes.Equal(head.Hash, last.Hash):
		r.problem("%s, the last, was rewritten with its hash.", last.name())
	}
	return rows.Err()
}

func (r *Report) checkLink(last, link Link, record string) {
	if link.EntryID != 0 {
		r.Entries++
	}
	intact := bytes.Equal(link.Hash, link.hashOf(record))
	if !r.checkGap(last, link) && intact && !bytes.Equal(link.Previous, last.Hash) {
		r.problem("%s was rewritten with its hash, or else link %d was, which does not follow from it.", last.name(), link.Position)
	}
	switch {
	case record == "":
		r.problem("%s is missing.", link.name())
	case !intact:
		r.problem("%s was altered.", link.name())
	}
}

// checkGap reports whether links are missing between two.
func (r *Report) checkGap(last, next Link) bool {
	switch gap := next.Position - last.Position - 1; {
	case gap <= 0:
		return false
	case gap == 1:
		r.problem("Link %d is missing from the chain. %s comes after it.", next.Position-1, next.name())
	default:
		r.problem("Links %d to %d are missing from the chain. %s comes after them.", last.Position+1, next.Position-1, next.name())
	}
	return true
}

func (r *Report) checkUnlinked(tx db.Tx) error {
	var unlinked []Link
	err := tx.Raw(`
		SELECT id AS entry_id, 0 AS batch_id FROM audit_entries e WHERE NOT EXISTS (SELECT FROM audit_chain WHERE entry_id = e.id)
		UNION ALL SELECT 0, id FROM audit_batches b WHERE NOT EXISTS (SELECT FROM audit_chain WHERE batch_id = b.id)
		ORDER BY 2, 1 LIMIT ?`, MaxProblems).Scan(&unlinked).Error
	for _, link := range unlinked {
		r.problem("%s has no link: it was slipped in, or its link was removed.", link.name())
	}
	return err
}

func (r *Report) checkKept(tx db.Tx, kept Head) error {
	link := origin
	if err := tx.Raw("SELECT * FROM audit_chain WHERE position = ?", kept.Position).Scan(&link).Error; err != nil {
		return err
	}
	switch {
	case link.Position != kept.Position:
		r.problem("The exported head is link %d, which the chain does not have: it was cut, or the head is another installation's.", kept.Position)
	case !bytes.Equal(link.Hash, kept.Hash):
		r.problem("Link %d is not the exported head: the chain was rewritten up to there, or the head is another installation's.", kept.Position)
	}
	return nil
}
