package web_test

import (
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

var mailedLink = regexp.MustCompile(`https://skills\.example(/password/(\w+))`)

func TestAForgottenPasswordIsResetByMail(t *testing.T) {
	box, now := st.NewMailbox(t), clock.At(time.Now())
	s := st.Start(t, box.Serve, func(setup *st.Setup) { setup.Clock = now })
	s.Running.App.PublicURL = "https://skills.example"
	s.Person("a@example.com", "")
	old, stranger := browserOf(t, s, "a@example.com"), newBrowser(t, s)

	stranger.get("/forgot-password")
	unknown := stranger.post("/forgot-password", "email", "unknown@example.com")
	require.Contains(t, unknown.HTML, "Check your mail")
	require.Equal(t, unknown.HTML, stranger.post("/forgot-password", "email", "A@example.com").HTML)
	link := mailedLink.FindStringSubmatch(box.Await("a@example.com", "Reset").Text)

	var copies int
	require.NoError(t, s.Running.App.DB.Read(t.Context()).Raw(`SELECT (SELECT count(*) FROM river_job j WHERE strpos(j::text, @token) > 0)
		+ (SELECT count(*) FROM audit_entries a WHERE strpos(a::text, @token) > 0)`, map[string]any{"token": link[2]}).Scan(&copies).Error)
	require.Zero(t, copies)

	require.Contains(t, stranger.post(link[1], "password", "another long password").HTML, "Your password is set.")
	require.Equal(t, http.StatusNotFound, stranger.get(link[1]).StatusCode)
	require.Contains(t, old.get("/account").HTML, "Forgot your password?")
	box.Await("a@example.com", "was changed")

	for _, email := range []string{"a@example.com", "unknown@example.com"} {
		for _, want := range []int{http.StatusOK, http.StatusOK, http.StatusTooManyRequests} {
			require.Equal(t, want, old.post("/forgot-password", "email", email).StatusCode)
		}
	}
	require.Eventually(t, func() bool { return len(box.All()) == 4 }, time.Minute, 20*time.Millisecond)
	later := mailedLink.FindStringSubmatch(box.All()[3].Text)[1]
	require.Equal(t, http.StatusOK, old.get(later).StatusCode)
	now.Advance(time.Hour)
	require.Equal(t, http.StatusNotFound, old.get(later).StatusCode)
}

func TestWithoutAMailServerThePageSaysWhatToDo(t *testing.T) {
	b := newBrowser(t, st.Start(t))
	b.get("/sign-in")
	require.Contains(t, b.get("/forgot-password").HTML, "Ask an administrator")
	require.Equal(t, http.StatusConflict, b.post("/forgot-password", "email", "a@example.com").StatusCode)
}

func TestSignInsAreListedAndEnded(t *testing.T) {
	const path = "/users/a@example.com/sign-ins"
	s := st.Start(t)
	a, other := s.Person("a@example.com", ""), s.Person("b@example.com", "")
	browsers := []*browser{browserOf(t, s, "a@example.com")}
	for range 2 {
		b := newBrowser(t, s)
		b.get("/sign-in")
		b.post("/sign-in", "email", "a@example.com", "password", password)
		browsers = append(browsers, b)
	}
	signedIn := func() (all []bool) {
		for _, b := range browsers {
			all = append(all, len(b.get("/account/sign-ins").find(`(This browser)`)) == 1)
		}
		return all
	}
	require.Equal(t, []bool{true, true, true}, signedIn())
	require.NoError(t, s.Running.App.Accounts.StoreUses(t.Context()))
	list := a.Get(path).Want(http.StatusOK)
	require.Equal(t, "127.0.0.1", list.At("items.0.address"))
	require.Equal(t, "Go-http-client", list.At("items.0.browser"))
	require.Contains(t, list.At("items.0.last_seen_at"), "T")

	newest := list.At("items.0.id")
	other.Do(http.MethodDelete, "/users/b@example.com/sign-ins/"+newest, nil).Want(http.StatusNotFound)
	browsers[0].post("/account/sign-ins/" + newest + "/end")
	require.Equal(t, []bool{true, true, false}, signedIn())
	browsers[0].post("/account/sign-ins/end")
	require.Equal(t, []bool{false, false, false}, signedIn())
	a.Get("/me").Want(http.StatusOK)
}

func TestAFlaggedSkillIsTakenOverFromItsPage(t *testing.T) {
	s := st.Start(t)
	s.Team("maker")
	s.Member("maker", "owner")
	s.Member("maker", "maintainer").Publish("maker", st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "").Want(http.StatusCreated)
	s.Person("admin@example.com", "admin")
	admin, owner, leaver := browserOf(t, s, "admin@example.com"), browserOf(t, s, "owner@maker.example"), browserOf(t, s, "maintainer@maker.example")

	const account = "/admin/people/account?email=maintainer%40maker.example"
	require.Contains(t, admin.get(account).HTML, "flags 1 skill")
	require.Contains(t, admin.post(account).HTML, "Their access has ended.")
	require.Contains(t, leaver.get("/").HTML, "Forgot your password?")
	require.Contains(t, leaver.post("/sign-in", "email", "maintainer@maker.example", "password", password).HTML, "is deactivated")
	for _, b := range []*browser{admin, owner} {
		require.Contains(t, b.get("/").HTML, "echo needs an owner")
	}
	require.Contains(t, owner.get("/skills/echo").HTML, "Take it over")
	owner.post("/skills/echo/settings")
	require.NotContains(t, owner.get("/skills/echo").HTML, "needs an owner")
	require.NotContains(t, admin.get("/").HTML, "needs an owner")
}
