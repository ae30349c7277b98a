package request

import (
	"io"
	"net/http"
	"strconv"
	"time"

	"skillyard/internal/app/exporting"
)

// A reader that takes no chunk for this long is cut off, so that its file does not stay on the disk.
const (
	downloadChunk = 64 << 10
	downloadStall = 2 * time.Minute
)

// Download sends a file and closes it. Its length is stated, so a client can tell if it was cut short.
func Download(w http.ResponseWriter, file *exporting.File) {
	defer func() { _ = file.Close() }()
	w.Header().Set("Content-Type", file.ContentType)
	w.Header().Set("Content-Disposition", `attachment; filename="`+file.Name+`"`)
	w.Header().Set("Content-Length", strconv.FormatInt(file.Size, 10))
	connection := http.NewResponseController(w)
	for err := error(nil); err == nil; {
		_ = connection.SetWriteDeadline(time.Now().Add(downloadStall))
		_, err = io.CopyN(w, file, downloadChunk)
	}
	_ = connection.Flush()
	_ = connection.SetWriteDeadline(time.Time{})
}
