package request

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strconv"

	"skillyard/internal/app/publishing"
	"skillyard/internal/fault"
)

const (
	// FormOverhead is room for a form's boundaries and small fields, beyond the limit on its files.
	FormOverhead = 64 << 10
	formMemory   = 8 << 20
)

// Upload reads a skill from a multipart form. Each part may be a file or a plain field.
// The form's other fields are then in r.FormValue.
func Upload(w http.ResponseWriter, r *http.Request, limit int64) (upload publishing.Upload, err error) {
	if r.ContentLength > limit+FormOverhead {
		return upload, fault.TooBig("The upload", limit).At("bundle")
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit+FormOverhead)
	if err := r.ParseMultipartForm(formMemory); err != nil {
		if _, tooBig := errors.AsType[*http.MaxBytesError](err); tooBig {
			return upload, fault.TooBig("The upload", limit).At("bundle")
		}
		return upload, fault.New(fault.InvalidRequest, "Send a multipart form with a bundle, or with a spec and its code: %v.", err)
	}
	defer func() { _ = r.MultipartForm.RemoveAll() }()
	for name, into := range map[string]*[]byte{"bundle": &upload.Bundle, "spec": &upload.Spec, "code": &upload.Code, "requirements": &upload.Requirements} {
		if *into, err = part(r, name); err != nil {
			return upload, err
		}
	}
	for name, into := range map[string]*bool{
		"promote": &upload.Promote, "hotfix": &upload.Hotfix, "shadow": &upload.Shadow, "draft": &upload.Draft, "online": &upload.Online,
	} {
		if *into, err = strconv.ParseBool(cmp.Or(r.FormValue(name), "false")); err != nil {
			return upload, fault.Field(name, "The field %s is true or false.", name)
		}
	}
	upload.SunsetDays, err = SunsetDays(r)
	return upload, err
}

// SunsetDays reads a form's sunset_days, which is zero if it was left out.
func SunsetDays(r *http.Request) (int, error) {
	days, err := strconv.Atoi(cmp.Or(r.FormValue("sunset_days"), "0"))
	if err != nil {
		return 0, fault.Field("sunset_days", "The field sunset_days is a whole number of days.")
	}
	return days, nil
}

func part(r *http.Request, name string) ([]byte, error) {
	switch files := r.MultipartForm.File[name]; len(files) {
	case 0:
		return []byte(r.PostFormValue(name)), nil
	case 1:
		file, err := files[0].Open()
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		return io.ReadAll(file)
	}
	return nil, fault.Field(name, "Send one file as %s. Put several files in a bundle.", name)
}
