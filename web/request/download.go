package request

import (
	"io"
	"net/http"
	"strconv"

	"skillyard/internal/app/exporting"
)

// Download sends a file and closes it. Its length is stated, so a client can tell if it was cut short.
func Download(w http.ResponseWriter, file *exporting.File) {
	defer func() { _ = file.Close() }()
	w.Header().Set("Content-Type", file.ContentType)
	w.Header().Set("Content-Disposition", `attachment; filename="`+file.Name+`"`)
	w.Header().Set("Content-Length", strconv.FormatInt(file.Size, 10))
	_, _ = io.Copy(w, file)
}
