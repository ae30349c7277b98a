package httpskill

import (
	"bytes"
	"encoding/json"
	"mime"
	"net/http"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"skillyard/internal/manifest"
)

// dataOf makes JSON of any successful answer to a request that the manifest describes.
func dataOf(request *manifest.Request, response *http.Response, body []byte) []byte {
	contentType := response.Header.Get("Content-Type")
	media, text := manifest.MediaType(contentType), bytes.TrimPrefix(body, byteOrderMark)
	wantsJSON := request.Accept == "" || manifest.IsJSONType(manifest.MediaType(request.Accept))
	switch {
	case len(body) == 0:
		return jsonOf(map[string]int{"status": response.StatusCode})
	// Many services send JSON under another name.
	case (wantsJSON || manifest.IsJSONType(media)) && json.Valid(text):
		return text
	case media == "" || manifest.IsTextType(media) || manifest.IsJSONType(media):
		_, parameters, _ := mime.ParseMediaType(contentType)
		if charset, err := htmlindex.Get(parameters["charset"]); err == nil {
			text, _ = charset.NewDecoder().Bytes(text) // what cannot be read becomes U+FFFD
		}
		if utf8.Valid(text) {
			return jsonOf(map[string]string{"content_type": media, "text": string(text)})
		}
	}
	return jsonOf(map[string]any{"content_type": media, "base64": body})
}
