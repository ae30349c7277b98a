// Package backup writes an installation to one file, and loads such a file.
//
// The file is a zip, and a stored format:
//
//	skillyard-backup.json   Contents
//	database.dump           pg_dump's custom format
//	secret.key              the data folder's key, unless it was left out or there is none
package backup

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"skillyard/internal/vault"
)

const (
	format       = 1
	contentsName = "skillyard-backup.json"
	dumpName     = "database.dump"
	maxSmallFile = 64 << 10
)

// Contents describes a backup.
type Contents struct {
	Format int       `json:"format"`
	MadeAt time.Time `json:"made_at"`
	// MadeBy is the release that wrote the file. The database may be an older one's.
	MadeBy string `json:"made_by"`
	Schema int64  `json:"schema"`
	// PostgreSQL and Dumper are the major versions of the server and of pg_dump.
	PostgreSQL int  `json:"postgresql"`
	Dumper     int  `json:"pg_dump"`
	HasKey     bool `json:"has_key"`
}

// archive is a backup that has been read through and found whole.
type archive struct {
	Contents
	files *zip.Reader
	key   []byte
}

func readArchive(file *os.File) (*archive, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a folder or a pipe; give the file that `skillyard backup` wrote", file.Name())
	}
	foreign := fmt.Errorf("%s is not a Skillyard backup; give the file that `skillyard backup` wrote, as it wrote it", file.Name())
	a := &archive{}
	if a.files, err = zip.NewReader(file, info.Size()); err != nil {
		if info.Size() > 0 && !beginsAsBackup(file) {
			return nil, foreign
		}
		return nil, fmt.Errorf("%s is cut short or damaged (%d bytes); copy it again, or use another backup", file.Name(), info.Size())
	}
	if _, err := fs.Stat(a.files, contentsName); err != nil {
		return nil, foreign
	}
	err = a.check()
	if a.Format > format {
		return nil, fmt.Errorf("%s was made by Skillyard %s in a newer format; restore it with that release", file.Name(), a.MadeBy)
	} else if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); copy it again, or use another backup", file.Name(), err)
	}
	return a, nil
}

// beginsAsBackup looks for the first entry's name, which a zip has near its start.
func beginsAsBackup(file *os.File) bool {
	start := make([]byte, 100)
	_, _ = file.ReadAt(start, 0)
	return bytes.Contains(start, []byte(contentsName))
}

// check reads every entry, which has the zip reader compare its checksum.
func (a *archive) check() error {
	var contents, key bytes.Buffer
	if err := a.copy(&contents, contentsName, maxSmallFile); err != nil {
		return err
	}
	if err := json.Unmarshal(contents.Bytes(), &a.Contents); err != nil {
		return fmt.Errorf("%s: %w", contentsName, err)
	}
	if a.HasKey {
		err := a.copy(&key, vault.FileName, maxSmallFile)
		if err != nil {
			return err
		}
		if a.key, err = vault.ParseKey(key.String()); err != nil {
			return fmt.Errorf("%s is not a key", vault.FileName)
		}
	}
	return a.copy(io.Discard, dumpName, 1<<62)
}

func (a *archive) copy(w io.Writer, name string, limit int64) error {
	entry, err := a.files.Open(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, io.LimitReader(entry, limit))
	if err = errors.Join(err, entry.Close()); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// writeArchive ends the zip only if all went well, so that what a failure leaves is never taken for a backup.
func writeArchive(w io.Writer, contents Contents, key []byte, dump func(io.Writer) error) error {
	files := zip.NewWriter(w)
	add := func(name string, write func(io.Writer) error) error {
		// pg_dump has compressed what is large.
		header := &zip.FileHeader{Name: name, Method: zip.Store, Modified: contents.MadeAt}
		header.SetMode(0o600)
		entry, err := files.CreateHeader(header)
		if err != nil {
			return err
		}
		return write(entry)
	}
	if err := add(contentsName, func(w io.Writer) error { return json.NewEncoder(w).Encode(contents) }); err != nil {
		return err
	}
	if err := add(dumpName, dump); err != nil {
		return err
	}
	if contents.HasKey {
		if err := add(vault.FileName, func(w io.Writer) error { return vault.WriteKey(w, key) }); err != nil {
			return err
		}
	}
	return files.Close()
}
