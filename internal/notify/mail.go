package notify

import (
	"time"

	"skillyard/internal/db"
)

// Mail is a queued job: one mail to one address. HTML may be empty.
type Mail struct {
	ID      string  `json:"id"`
	To      string  `json:"to"`
	Subject string  `json:"subject"`
	Text    string  `json:"text"`
	HTML    string  `json:"html,omitempty"`
	FileIDs []int64 `json:"files,omitempty"`
}

// Kind implements queue.Job.
func (Mail) Kind() string { return "mail" }

// StoredFile is a file that the server made, to be downloaded or attached to mail.
type StoredFile struct {
	ID          int64
	Name        string
	ContentType string
	Content     []byte
	CreatedAt   time.Time
}

// StoreFile keeps a file and fills in its id.
func StoreFile(tx db.Tx, file *StoredFile) error { return tx.Create(file).Error }

// FileByID reads a file.
func FileByID(tx db.Tx, id int64) (file StoredFile, err error) {
	err = tx.Take(&file, "id = ?", id).Error
	return file, db.OrNotFound(err, "That file is no longer kept.")
}
