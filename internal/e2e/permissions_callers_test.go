package e2e

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/authz"
	st "skillyard/internal/servertest"
)

const callerPassword = "a password for tests"

// caller takes the ways of the table: the portal's with a session, and the others with a token or key.
type caller struct {
	*st.Client
	server         *st.Server
	email, session string
}

// signedIn gives someone who has a token a session too.
func signedIn(t *testing.T, server *st.Server, person *st.Client, email string) *caller {
	accounts := server.Running.App.Accounts
	link, err := accounts.NewPasswordLink(t.Context(), authz.System(), email)
	require.NoError(t, err)
	session, err := accounts.ChoosePassword(t.Context(), link, callerPassword, "")
	require.NoError(t, err)
	token := server.Post("/users/"+email+"/tokens", st.Object{"name": "test"}).Want(http.StatusCreated).At("token")
	return &caller{Client: person.As(token), server: server, email: email, session: session}
}

// liveSession signs in again if an earlier request signed out.
func (c *caller) liveSession(t *testing.T) string {
	accounts := c.server.Running.App.Accounts
	if _, err := accounts.AuthenticateSession(t.Context(), c.session); err != nil {
		c.session, err = accounts.SignIn(t.Context(), c.email, callerPassword, "")
		require.NoError(t, err)
	}
	return c.session
}

// take sends a filled way, and follows no redirect.
func (c *caller) take(t *testing.T, w way) *st.Reply {
	t.Helper()
	header := http.Header{}
	if w.isPage() && c.email != "" {
		header.Set("Cookie", "skillyard_session="+c.liveSession(t))
	} else if c.Token != "" {
		header.Set("Authorization", "Bearer "+c.Token)
	}
	return c.send(t, w, header)
}

func (c *caller) send(t *testing.T, w way, header http.Header) *st.Reply {
	t.Helper()
	body, contentType := encodeBody(t, w.body)
	r, err := http.NewRequestWithContext(t.Context(), w.method, c.URL+w.address, body)
	require.NoError(t, err)
	r.Header = header
	r.Header.Set("Content-Type", contentType)
	r.Header.Set("Sec-Fetch-Site", "same-origin")
	response, err := c.HTTP.Transport.RoundTrip(r)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return &st.Reply{Status: response.StatusCode, Header: response.Header, Body: string(answer)}
}

// encodeBody sends JSON as it is, and fields as a multipart form in which "file" is an upload.
func encodeBody(t *testing.T, text string) (body io.Reader, contentType string) {
	if text == "" || strings.HasPrefix(text, "{") {
		return strings.NewReader(text), "application/json"
	}
	fields, err := url.ParseQuery(text)
	require.NoError(t, err)
	var buffer bytes.Buffer
	form := multipart.NewWriter(&buffer)
	for name, values := range fields {
		for _, value := range values {
			create := form.CreateFormField
			if name == "file" {
				create = func(name string) (io.Writer, error) { return form.CreateFormFile(name, "file.csv") }
			}
			part, err := create(name)
			require.NoError(t, err)
			_, err = io.WriteString(part, value)
			require.NoError(t, err)
		}
	}
	require.NoError(t, form.Close())
	return &buffer, form.FormDataContentType()
}
