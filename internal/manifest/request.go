package manifest

import (
	"cmp"
	"mime"
	"regexp"
	"strings"
)

// Request says how an HTTP skill's input becomes a request. Without one, the input is POSTed as JSON.
// Its fields are spelled alike in JSON and in a manifest.
type Request struct {
	Method string `json:"method"`
	// Path follows the endpoint's own. Each {name} in it is one of Parameters.
	Path       string      `json:"path,omitempty"`
	Parameters []Parameter `json:"parameters,omitempty"`
	// Query is sent with each request. As in a header, a value may hold ${NAME}.
	Query map[string]string `json:"query,omitempty"`
	Body  *RequestBody      `json:"body,omitempty"`
	// Accept is the Accept header, if that is not application/json.
	Accept string `json:"accept,omitempty"`
}

// The places of a parameter.
const (
	InPath   = "path"
	InQuery  = "query"
	InHeader = "header"
	InCookie = "cookie"
)

// The styles are OpenAPI's, and StyleJSON, which writes the value as JSON text.
const (
	StyleSimple = "simple"
	StyleLabel  = "label"
	StyleMatrix = "matrix"
	StyleForm   = "form"
	StyleSpace  = "spaceDelimited"
	StylePipe   = "pipeDelimited"
	StyleDeep   = "deepObject"
	StyleJSON   = "json"
)

// The media types of the bodies that are built from the input's values.
const (
	JSONType      = "application/json"
	FormType      = "application/x-www-form-urlencoded"
	MultipartType = "multipart/form-data"
)

// Parameter puts one property of the input into the request. An empty Style or Explode means OpenAPI's default.
type Parameter struct {
	Name    string `json:"name"`
	In      string `json:"in"`
	From    string `json:"from,omitempty"`
	Style   string `json:"style,omitempty"`
	Explode *bool  `json:"explode,omitempty"`
}

// Source is the input's property that holds the value.
func (p Parameter) Source() string { return cmp.Or(p.From, p.Name) }

// RequestBody says what a request carries.
type RequestBody struct {
	ContentType string `json:"content_type"`
	// From is the input's property that holds the body. Without it, the body is all that no parameter takes.
	From string `json:"from,omitempty"`
	// Base64 means that the value is decoded, and its bytes are sent.
	Base64 bool `json:"base64,omitempty"`
	// Fields lists the fields of a form that are not sent the usual way.
	Fields []FormField `json:"fields,omitempty"`
}

// FormField says how one field of a form is sent: by Style and Explode if the form is urlencoded,
// and by ContentType and Base64 if it is multipart.
type FormField struct {
	Name        string `json:"name"`
	Style       string `json:"style,omitempty"`
	Explode     *bool  `json:"explode,omitempty"`
	ContentType string `json:"content_type,omitempty"`
	// Base64 means that the value is decoded, and sent as a file.
	Base64 bool `json:"base64,omitempty"`
}

// Basic is HTTP's basic authentication. Both values may hold ${NAME}.
type Basic struct {
	Username string `json:"username"`
	Password string `json:"password,omitempty"`
}

// PathVariable matches a {name} in a request's path.
var PathVariable = regexp.MustCompile(`\{([^{}/]+)\}`)

// MediaType gives a Content-Type in lower case and without its parameters, or "" if it is malformed.
func MediaType(contentType string) string {
	media, _, _ := mime.ParseMediaType(contentType)
	if !strings.Contains(media, "/") {
		return ""
	}
	return media
}

// IsJSONType reports whether a result of MediaType is a kind of JSON.
func IsJSONType(media string) bool {
	return media == JSONType || media == "text/json" || strings.HasSuffix(media, "+json")
}

// IsTextType reports whether a result of MediaType is a kind of text.
func IsTextType(media string) bool {
	kind := media[strings.LastIndexAny(media, "/+-")+1:]
	return strings.HasPrefix(media, "text/") || strings.Contains(" xml yaml ndjson jsonl javascript graphql sql jwt urlencoded ", " "+kind+" ")
}
