package api

import (
	"context"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"skillyard/internal/authz"
	"skillyard/internal/paging"
)

// op describes a route. Path is below Prefix, with parameters in braces. Status defaults to 200.
type op struct {
	ID, Method, Path string
	Status           int
	Tag, Summary     string
}

func (o op) huma() huma.Operation {
	return huma.Operation{OperationID: o.ID, Method: o.Method, Path: Prefix + o.Path, DefaultStatus: o.Status, Tags: []string{o.Tag}, Summary: o.Summary}
}

// route adds a route whose handler returns a JSON body.
func route[In, Body any](a *API, o op, handle func(context.Context, authz.Actor, *In) (Body, error)) {
	type output struct{ Body Body }
	register(a, o.huma(), func(ctx context.Context, actor authz.Actor, in *In) (*output, error) {
		body, err := handle(ctx, actor, in)
		return &output{body}, err
	})
}

// action adds a route that answers 204.
func action[In any](a *API, o op, handle func(context.Context, authz.Actor, *In) error) {
	o.Status = http.StatusNoContent
	register(a, o.huma(), func(ctx context.Context, actor authz.Actor, in *In) (*struct{}, error) {
		return nil, handle(ctx, actor, in)
	})
}

// register adds a route whose handler returns any output that huma knows, such as a stream.
func register[In, Out any](a *API, operation huma.Operation, handle func(context.Context, authz.Actor, *In) (*Out, error)) {
	operation.Middlewares = append(operation.Middlewares, keepEcho)
	huma.Register(a.huma, operation, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, visitOf(ctx).actor, in)
		if err != nil {
			return nil, a.problem(ctx, a.auditRefusal(ctx.Value(echoKey{}).(echo.Context), visitOf(ctx).actor, err))
		}
		return out, nil
	})
}

type echoKey struct{}

// keepEcho lets a refusal be audited with its request's method and path.
func keepEcho(ctx huma.Context, next func(huma.Context)) {
	next(huma.WithValue(ctx, echoKey{}, humaecho.UnwrapV4(ctx)))
}

// direct adds a route whose handler reads the request and writes the reply itself: uploads, and calls,
// where speed counts. In and Out only describe it in the OpenAPI document.
func direct[In, Out any](a *API, o op, contentType string, handle func(echo.Context, authz.Actor) error, headers ...*huma.Param) echo.HandlerFunc {
	operation := o.huma()
	content := func(mediaType string, t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{mediaType: {Schema: a.huma.OpenAPI().Components.Schemas.Schema(t, true, "")}}
	}
	operation.RequestBody = &huma.RequestBody{Required: true, Content: content(contentType, reflect.TypeFor[In]())}
	operation.Responses = map[string]*huma.Response{
		strconv.Itoa(o.Status): {Description: http.StatusText(o.Status), Content: content(echo.MIMEApplicationJSON, reflect.TypeFor[Out]())},
		"default":              {Description: "Error", Content: content(echo.MIMEApplicationJSON, reflect.TypeFor[Problem]())},
	}
	segments := strings.Split(operation.Path, "/")
	for i, segment := range segments {
		if name := strings.Trim(segment, "{}"); name != segment {
			segments[i] = ":" + name
			operation.Parameters = append(operation.Parameters, &huma.Param{Name: name, In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
		}
	}
	operation.Parameters = append(operation.Parameters, headers...)
	a.huma.OpenAPI().AddOperation(&operation)

	handler := func(c echo.Context) error {
		actor, err := a.authenticate(c)
		if err == nil {
			err = handle(c, actor)
		}
		if err != nil {
			a.WriteError(a.auditRefusal(c, actor, err), c)
		}
		return nil
	}
	a.echo.Add(o.Method, strings.Join(segments, "/"), handler)
	return handler
}

// TeamPath is the {team} of a path.
type TeamPath struct {
	Team string `path:"team" doc:"The team's slug."`
}

// SkillPath is the {name} of a path.
type SkillPath struct {
	Name string `path:"name" doc:"The skill's name."`
}

// Paged is the query of every list.
type Paged struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"200" default:"50"`
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
}

func (p Paged) page() paging.Request { return paging.Request{Limit: p.Limit, Cursor: p.Cursor} }

// List is a page of any list.
type List[T any] struct {
	Items      []T    `json:"items" nullable:"false"`
	NextCursor string `json:"next_cursor" doc:"Empty on the last page."`
}

func listOf[From, To any](page paging.Page[From], convert func(From) To) List[To] {
	return List[To]{Items: each(page.Items, convert), NextCursor: page.Next}
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// id is a row's id as the API shows it: a string, so that no client rounds it.
func id(n int64) string { return strconv.FormatInt(n, 10) }

// IDPath is the {id} of a path.
type IDPath struct {
	ID string `path:"id"`
}

// number is zero, which names nothing, for an id that we did not give out.
func (p IDPath) number() int64 {
	n, _ := strconv.ParseInt(p.ID, 10, 64)
	return n
}

// file describes an operation that answers with a file of one of these types.
func (o op) file(contentTypes ...string) huma.Operation {
	content := map[string]*huma.MediaType{}
	for _, contentType := range contentTypes {
		mediaType, _, _ := strings.Cut(contentType, ";")
		content[mediaType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	}
	operation := o.huma()
	operation.Responses = map[string]*huma.Response{"200": {Description: "The file.", Content: content}}
	return operation
}
