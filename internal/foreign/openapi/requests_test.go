package openapi_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

const (
	getBook   = "GET /shelves/{shelf}/books/{id}"
	patchBook = "PATCH /shelves/{shelf}/books/{id}"
	styled    = "GET /styles/{label}/{matrix}/{simple}"
	styles    = `{"label":["a","b"],"matrix":{"from":1,"to":2},"simple":{"from":3}}`
)

func library(t testing.TB) []byte {
	document, err := os.ReadFile("testdata/library.yaml")
	require.NoError(t, err)
	return document
}

func TestParametersAreSentInTheirPlacesAndStyles(t *testing.T) {
	s := serve(t, library(t), map[string]string{"query": "Q", "cookie": "C"})
	require.Empty(t, s.Skipped)

	got, _ := s.call(t, getBook, `{"shelf":"a/b c","id":7.0,"query_id":"x&y=z","header_id":"h"}`)
	require.Equal(t, "/base/shelves/a%2Fb%20c/books/7?lang=en&id=x%26y%3Dz", got.RequestURI)
	require.Equal(t, "h", got.Header.Get("Id"))

	got, _ = s.call(t, "GET /books", `{"tag":["a","b"],"csv":["a","b"],"spaced":["a","b"],"piped":["a","b"],"year":{"from":1},
		"where":{"to":2},"page_size":5,"X-Tags":["a","b"],"theme":"dark; session=mine"}`)
	require.Equal(t, "tag=a&tag=b&csv=a,b&spaced=a%20b&piped=a%7Cb&year%5Bfrom%5D=1&where=%7B%22to%22%3A2%7D&page%5Bsize%5D=5&api_key=s3cret%2Bq", got.URL.RawQuery)
	require.Equal(t, "a,b", got.Header.Get("X-Tags"))
	require.Equal(t, "session=s3cret+c; theme=dark%3B%20session%3Dmine", got.Header.Get("Cookie"))

	got, _ = s.call(t, styled, styles)
	require.Equal(t, "/base/styles/.a.b/;from=1;to=2/from,3", got.RequestURI)
}

func TestBodiesAreSentAsTheDocumentAsks(t *testing.T) {
	s := serve(t, library(t), nil)

	got, _ := s.call(t, patchBook, `{"shelf":"a","path_id":7,"id":"isbn","title":"Emma","price":null,"sequel":{"title":"More","sequel":null}}`)
	require.Equal(t, "/base/shelves/a/books/7", got.RequestURI)
	require.JSONEq(t, `{"id":"isbn","title":"Emma","price":null,"sequel":{"title":"More","sequel":null}}`, got.body, "no default is filled in")

	got, _ = s.call(t, "PUT /books", `{"body":[{"title":"Emma"}]}`)
	require.JSONEq(t, `[{"title":"Emma"}]`, got.body)

	got, _ = s.call(t, "POST /loans", `{"reader":"a&b=c é","days":3,"books":["x","y"]}`)
	require.Equal(t, "books=x,y&days=3&reader=a%26b%3Dc%20%C3%A9", got.body)

	got, _ = s.call(t, "POST /covers", `{"picture":"AP8=","tags":["a","b"],"years":{"to":2}}`)
	require.Contains(t, got.body, "name=\"picture\"; filename=\"picture\"\r\nContent-Type: application/octet-stream\r\n\r\n\x00\xff\r\n")
	require.Equal(t, 2, strings.Count(got.body, `name="tags"`))
	require.Contains(t, got.body, "application/json\r\n\r\n{\"to\":2}")
	require.Equal(t, "Bearer s3cret+for-covers", got.Header.Get("Authorization"))

	got, _ = s.call(t, "PUT /covers", `{"body":"AP8="}`)
	require.Equal(t, "\x00\xff", got.body)
	require.Empty(t, got.Header.Get("Authorization"))
}

func TestInputsThatBreakTheDocumentAreRefused(t *testing.T) {
	skill := serve(t, library(t), nil).skills[patchBook]
	for input, path := range map[string]string{
		`{"shelf":"a","path_id":7}`:                                         "title",
		`{"shelf":"a","path_id":7,"title":null}`:                            "/title",
		`{"shelf":"a","path_id":7,"title":"a","price":0}`:                   "/price",
		`{"shelf":"a","path_id":7,"title":"a","sequel":{"title":["Emma"]}}`: "/sequel",
	} {
		_, err := gateway.PrepareInput(skill.Input, []byte(input))
		require.ErrorContains(t, err, path, input)
	}
}

func TestHonestAnswersPass(t *testing.T) {
	s := serve(t, library(t), nil)
	const book, change = `{"title":"Emma","created":"today","price":null,"added_later":1}`, `{"shelf":"a","path_id":7,"title":"a"}`
	for _, c := range []struct {
		key, input string
		answer     http.HandlerFunc
		data       string
	}{
		{patchBook, change, reply(200, "application/json", book), book},
		{patchBook, change, reply(200, "text/plain", book), book},
		{patchBook, change, reply(204, "", ""), `{"status":204}`},
		{"HEAD /shelves/{shelf}/books/{id}", `{"shelf":"a","id":7}`, reply(200, "application/json", book), `{"status":200}`},
		{"GET /books", `{}`, reply(200, "application/json", "["+book+"]"), "[" + book + "]"},
		{"PUT /books", `{"body":[]}`, reply(201, "application/json", "3"), "3"},
		{styled, styles, reply(200, "text/plain", "12"), `{"content_type":"text/plain","text":"12"}`},
		{styled, styles, reply(200, "text/plain; charset=iso-8859-1", "caf\xe9"), `{"content_type":"text/plain","text":"café"}`},
		{"PUT /covers", `{"body":"AP8="}`, reply(200, "image/png", "\x00\xff"), `{"content_type":"image/png","base64":"AP8="}`},
	} {
		s.answer = c.answer
		_, got := s.call(t, c.key, c.input)
		require.Equal(t, gateway.Succeeded, got.Outcome, "%s: %v", c.key, got.Err)
		require.JSONEq(t, c.data, string(got.Data))
	}
	s.answer = reply(200, "application/json", `{"title":3,"created":"today"}`)
	_, got := s.call(t, patchBook, change)
	require.Equal(t, fault.SchemaMismatch, got.Err.Code)
}

func TestCredentialsThatAnErrorRepeatsAreHidden(t *testing.T) {
	s := serve(t, library(t), nil)
	for _, status := range []int{http.StatusForbidden, http.StatusInternalServerError} {
		s.answer = func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "sent: "+r.RequestURI+" "+r.Header.Get("X-Key")+r.Header.Get("Cookie")+r.Header.Get("Authorization"), status)
		}
		for key, input := range map[string]string{
			getBook: `{"shelf":"a","id":7}`, "GET /books": `{}`, "PUT /books": `{"body":[]}`, "POST /loans": `{"reader":"a"}`, "POST /covers": `{"tags":["a"]}`,
		} {
			_, got := s.call(t, key, input)
			shown := got.Err.Error() + got.Log
			require.Contains(t, shown, "[hidden]", key)
			require.NotRegexp(t, "s3cret|czNjcmV0", shown, key)
		}
	}
}

func TestALinkInAnAnswerDoesNotGiveAwayTheKey(t *testing.T) {
	s := serve(t, library(t), map[string]string{"query": "KEY"})
	s.answer = func(w http.ResponseWriter, r *http.Request) {
		reply(200, "application/json", `[{"title":"Emma","created":"today","next":"`+r.RequestURI+`"}]`)(w, r)
	}
	_, got := s.call(t, "GET /books", `{}`)
	require.JSONEq(t, `[{"title":"Emma","created":"today","next":"/base/books?api_key=[KEY]"}]`, string(got.Data))
}
