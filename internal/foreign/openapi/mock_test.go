package openapi_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/require"

	"skillyard/internal/foreign"
	"skillyard/internal/foreign/openapi"
	"skillyard/internal/gate"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/runner"
	"skillyard/internal/runner/python"
)

// service is a document's skills, admitted by the gate, and a mock that has kin-openapi check each
// request against the document.
type service struct {
	foreign.Reading
	spec    *openapi3.T
	runners *runner.Set
	skills  map[string]*gateway.Runnable
	// answer replies to a valid request, and arrivals holds the one just made.
	answer   http.HandlerFunc
	arrivals chan arrival
}

type arrival struct {
	*http.Request
	body string
}

func secretFor(name string) string { return "s3cret+" + strings.ToLower(name) }

func serve(t *testing.T, document []byte, secrets map[string]string) *service {
	t.Helper()
	s := &service{skills: map[string]*gateway.Runnable{}, arrivals: make(chan arrival, 1)}
	s.answer = func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }
	mock := httptest.NewServer(s)
	t.Cleanup(mock.Close)
	var err error
	s.spec, err = openapi3.NewLoader().LoadFromData(document)
	require.NoError(t, err)
	s.Reading, err = openapi.Read(document, openapi.Options{BaseURL: mock.URL + "/base", Secrets: secrets})
	require.NoError(t, err)
	s.runners, err = runner.New(runner.Config{
		AllowEgress: []string{mock.Listener.Addr().String()}, Packages: python.Packages{IndexURL: "none"}, Log: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	t.Cleanup(s.runners.Close)
	for _, c := range s.Candidates {
		spec, err := json.Marshal(map[string]any{
			"name": c.Name, "version": "1.0.0", "description": c.Description, "input_schema": c.InputSchema, "output_schema": c.OutputSchema,
			"endpoints": c.Endpoints, "required_env_vars": c.EnvVars,
		})
		require.NoError(t, err)
		report, err := gate.New(s.runners).Check(t.Context(), manifest.FromParts(spec, nil, nil), gate.Options{})
		require.NoError(t, err)
		require.Empty(t, report.Findings().Errors(), c.Key)
		require.False(t, report.Findings().Has("unknown-field") || report.Findings().Has("unsent-input"), "%s: %v", c.Key, report.Findings())
		s.skills[c.Key], err = runner.Unpublished(report.Skills[0])
		require.NoError(t, err)
	}
	return s
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/base/token" {
		id, secret, _ := r.BasicAuth()
		secret, _ = url.QueryUnescape(secret)
		w.Header().Set("Content-Type", "application/json")
		if id != "" && strings.HasPrefix(secret, "s3cret+") {
			_, _ = io.WriteString(w, `{"access_token":"s3cret+for-`+r.FormValue("scope")+`"}`)
		}
		return
	}
	body, _ := io.ReadAll(r.Body)
	s.arrivals <- arrival{r, string(body)}
	s.answer(w, r)
}

// call runs a skill as the gateway would, and requires that its request is valid.
func (s *service) call(t *testing.T, key, input string) (arrival, gateway.Reply) {
	t.Helper()
	skill := s.skills[key]
	require.NotNil(t, skill, "%s is not among the skills; skipped: %v", key, s.Skipped)
	prepared, err := gateway.PrepareInput(skill.Input, []byte(input))
	require.NoError(t, err, "%s %s", key, input)
	environment := &gateway.Environment{Variables: map[string]string{}, Secret: skill.Manifest.EnvVars}
	for _, name := range skill.Manifest.EnvVars {
		environment.Variables[name] = secretFor(name)
	}
	reply := s.runners.RunOnce(t.Context(), skill, environment, prepared)
	require.Len(t, s.arrivals, 1, "%s %s sent nothing: %v", key, input, reply.Err)
	got := <-s.arrivals
	require.NoError(t, s.validate(t, key, got), "%s %s", key, input)
	return got, reply
}

func (s *service) validate(t *testing.T, key string, got arrival) error {
	method, path, _ := strings.Cut(key, " ")
	pattern := regexp.MustCompile(`\\\{([^}]+)\\\}`).ReplaceAllString(regexp.QuoteMeta(path), `(?P<$1>[^/]+)`)
	template := regexp.MustCompile("^/base" + pattern + "$")
	match := template.FindStringSubmatch(got.URL.EscapedPath())
	if match == nil || got.Method != method {
		return errors.New("it was sent as " + got.Method + " " + got.RequestURI)
	}
	values := map[string]string{}
	for i, name := range template.SubexpNames()[1:] {
		values[name], _ = url.PathUnescape(match[i+1])
	}
	request, item := got.Clone(t.Context()), s.spec.Paths.Value(path)
	request.Body = io.NopCloser(bytes.NewReader([]byte(got.body)))
	return openapi3filter.ValidateRequest(t.Context(), &openapi3filter.RequestValidationInput{
		Request: request, PathParams: values,
		Route:   &routers.Route{Spec: s.spec, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)},
		Options: &openapi3filter.Options{AuthenticationFunc: authenticate, SkipSettingDefaults: true, RejectWhenRequestBodyNotSpecified: true},
	})
}

func authenticate(_ context.Context, in *openapi3filter.AuthenticationInput) error {
	r, scheme := in.RequestValidationInput.Request, in.SecurityScheme
	var given string
	switch {
	case scheme.In == "header":
		given = r.Header.Get(scheme.Name)
	case scheme.In == "query":
		given = r.URL.Query().Get(scheme.Name)
	case scheme.In == "cookie":
		if cookie, err := r.Cookie(scheme.Name); err == nil {
			given = cookie.Value
		}
	case scheme.Scheme == "basic":
		_, given, _ = r.BasicAuth()
	default:
		_, given, _ = strings.Cut(r.Header.Get("Authorization"), "Bearer ")
	}
	if !strings.HasPrefix(given, "s3cret+") {
		return errors.New("no credential for " + in.SecuritySchemeName)
	}
	return nil
}

func reply(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}
