package request

import (
	"errors"
	"net/http"

	"skillyard/internal/fault"
)

// File reads the part named "file" of a multipart form.
func File(w http.ResponseWriter, r *http.Request, limit int64) (name string, data []byte, err error) {
	r.Body = http.MaxBytesReader(w, r.Body, limit+FormOverhead)
	if err := r.ParseMultipartForm(formMemory); err != nil {
		if _, tooBig := errors.AsType[*http.MaxBytesError](err); tooBig {
			return "", nil, fault.TooBig("The file", limit).At("file")
		}
		return "", nil, fault.Field("file", "Send a multipart form with a file: %v.", err)
	}
	defer func() { _ = r.MultipartForm.RemoveAll() }()
	switch files := r.MultipartForm.File["file"]; {
	case len(files) == 1:
		name = files[0].Filename
	case len(files) > 1 || r.PostFormValue("file") == "":
		return "", nil, fault.Field("file", "Choose one file, and send it as the part named file.")
	}
	data, err = part(r, "file")
	return name, data, err
}
