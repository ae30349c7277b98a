package bundle

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"time"
)

// zipEpoch is the earliest time that a zip can hold.
var zipEpoch = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

// Zip packs the files. The same files always give the same bytes.
func (f Files) Zip() ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range f.Paths() {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: zipEpoch}
		header.SetMode(0o644)
		w, err := archive.CreateHeader(header)
		if err == nil {
			_, err = w.Write(f[name])
		}
		if err != nil {
			return nil, fmt.Errorf("pack %s: %w", name, err)
		}
	}
	if err := archive.Close(); err != nil {
		return nil, fmt.Errorf("pack bundle: %w", err)
	}
	return packed.Bytes(), nil
}

// Unzip returns exactly what Zip packed. It applies no limits, so uploads go through ReadArchive.
func Unzip(data []byte) (Files, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("open stored bundle: %w", err)
	}
	files := make(Files, len(archive.File))
	for _, f := range archive.File {
		r, err := f.Open()
		if err == nil {
			files[f.Name], err = io.ReadAll(r)
			_ = r.Close()
		}
		if err != nil {
			return nil, fmt.Errorf("unpack stored %s: %w", f.Name, err)
		}
	}
	return files, nil
}
