package api

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/web/request"
)

// Problem is the one shape of every error.
type Problem struct {
	Status  string         `json:"status" enum:"error"`
	Code    fault.Code     `json:"error_code"`
	Message string         `json:"error_message"`
	Details []fault.Detail `json:"details" nullable:"false"`
	// Findings come with INVALID_SKILL, and Metadata with a call that was recorded.
	Findings manifest.Findings `json:"findings,omitempty"`
	Metadata *Metadata         `json:"metadata,omitempty"`

	httpStatus int
	retryAfter time.Duration
	// challenge, if set, says more than that a bearer token is wanted.
	challenge string
}

func (p *Problem) Error() string { return p.Message }

// GetStatus gives huma the HTTP status.
func (p *Problem) GetStatus() int { return p.httpStatus }

// GetHeaders gives huma the headers that go with the error.
func (p *Problem) GetHeaders() http.Header {
	header := http.Header{}
	if p.retryAfter > 0 {
		header.Set(echo.HeaderRetryAfter, strconv.Itoa(int((p.retryAfter+time.Second-1)/time.Second)))
	}
	if p.httpStatus == http.StatusUnauthorized {
		header.Set(echo.HeaderWWWAuthenticate, cmp.Or(p.challenge, "Bearer"))
	}
	return header
}

func problemOf(f *fault.Error) *Problem {
	findings, _ := errors.AsType[manifest.Findings](f)
	return &Problem{
		Status: "error", Code: f.Code, Message: f.Message, Details: append([]fault.Detail{}, f.Details...), Findings: findings,
		httpStatus: request.Status(f), retryAfter: f.RetryAfter,
	}
}

func (a *API) problem(ctx context.Context, err error) *Problem {
	return problemOf(request.Fault(ctx, a.app.Log, err))
}

// WriteError answers a request with an error in the API's shape. A refusal that has no entry yet is a stranger's.
func (a *API) WriteError(err error, c echo.Context) {
	err = a.auditRefusal(c, authz.Actor{}, err)
	if p := a.problem(c.Request().Context(), err); !c.Response().Committed {
		if p.httpStatus == http.StatusUnauthorized {
			p.challenge = a.challenge(c.Request())
		}
		_ = writeProblem(c, p)
	}
}

func writeProblem(c echo.Context, p *Problem) error {
	maps.Copy(c.Response().Header(), p.GetHeaders())
	return writeJSON(c, p.httpStatus, p)
}

func writeJSON(c echo.Context, status int, body any) error {
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
	c.Response().WriteHeader(status)
	return encodeJSON(c.Response(), body)
}

// huma makes the errors of parsing and validation through this one global.
func init() { huma.NewError = parsingProblem }

var missingProperty = regexp.MustCompile(`^expected required property (\S+) to be present$`)

func parsingProblem(status int, message string, causes ...error) huma.StatusError {
	switch {
	case status == http.StatusRequestEntityTooLarge:
		return problemOf(fault.New(fault.TooLarge, "The %s.", message))
	case status >= http.StatusInternalServerError:
		return problemOf(fault.From(errors.New(message)))
	}
	f := fault.New(fault.InvalidRequest, "")
	var reasons []string
	for _, cause := range causes {
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			d := detailOf(detail)
			f.Details, reasons = append(f.Details, d), append(reasons, strings.TrimPrefix(d.Path+": "+d.Message, ": "))
		}
	}
	if len(reasons) > 0 {
		message = strings.Join(reasons[:min(len(reasons), 3)], "; ")
	}
	f.Message = "The request is not valid: " + message + "."
	return problemOf(f)
}

// detailOf turns a location such as "body.tags[0]" or "query.limit" into a JSON pointer.
func detailOf(detail *huma.ErrorDetail) fault.Detail {
	d := fault.Detail{Message: detail.Message}
	if _, field, ok := strings.Cut(detail.Location, "."); ok {
		d.Path = "/" + strings.NewReplacer(".", "/", "[", "/", "]", "").Replace(field)
	}
	if missing := missingProperty.FindStringSubmatch(d.Message); missing != nil {
		d.Path, d.Message = d.Path+"/"+missing[1], "is required"
	}
	return d
}
