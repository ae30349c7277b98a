package e2e_test

import (
	"net/http"
	"os/exec"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"

	"skillyard/internal/authz"
	st "skillyard/internal/servertest"
)

const tripSpec = `input_schema:
  type: object
  required: [traveller]
  properties:
    traveller: {type: string}
    stops: {type: array, items: {$ref: "#/$defs/stop"}}
    pay: {oneOf: [{title: Card, type: object, properties: {last_four: {type: string}}}, {title: Voucher, type: integer}]}
    insured: {type: boolean}
  $defs:
    stop: {type: object, required: [city], properties: {city: {type: string}, nights: {type: integer, minimum: 1}}}
examples: [{input: {traveller: "O'Neil \"$HOME\"\n李", stops: [{city: Oslo}]}}]`

func TestBrowserGoesFromASearchToAWorkingCall(t *testing.T) {
	s := st.Start(t)
	s.Team("maker")
	s.Publish("maker", st.HTTPSpec("plan_trip", st.Upstream(t, st.Echo), tripSpec), "").Want(http.StatusCreated)
	browser := startBrowser(t)

	for team, scripts := range map[string]bool{"with-script": true, "without-script": false} {
		t.Run(team, func(t *testing.T) {
			s.Team(team)
			s.Grant(team, "1")
			s.Member(team, "maintainer")
			link, err := s.Running.App.Accounts.NewPasswordLink(t.Context(), authz.System(), "maintainer@"+team+".example")
			require.NoError(t, err)
			v := newVisitor(t, browser, s.URL)
			v.check(proto.EmulationSetScriptExecutionDisabled{Value: !scripts}.Call(v.page), "setting whether scripts run")
			v.open("/password/" + link)
			v.typeInto(v.field("Password"), chosenPassword)
			v.pressEnter()
			require.Equal(t, scripts, v.page.MustHas(".tip"), "the script adds this element")

			v.typeInto(v.page.MustElement("input[type=search]"), "planning trips")
			v.pressEnter()
			v.follow("plan_trip")
			require.Len(t, v.page.MustElements("main .button.primary"), 1)
			v.follow("Subscribe")
			v.typeInto(v.field("Name of the key"), "Trip planner")
			v.follow("Create key")
			require.Contains(t, v.runsSnippet("sh"), `"O'Neil \"$HOME\"\n李"`)
			v.pick("Python")
			require.Contains(t, v.runsSnippet("python3"), `'O\'Neil "$HOME"\n李'`)
			require.Equal(t, "0.04", s.Balance(team, "spent"))

			key := v.text("#secret")
			v.leadsOn(func() { v.check(proto.PageReload{}.Call(v.page), "reloading") })
			require.NotContains(t, v.page.MustHTML(), key)
			require.Len(t, s.Get("/teams/"+team+"/agents").Each("items", "name"), 1)

			triesTheForm(v)
			require.Equal(t, "0.06", s.Balance(team, "spent"))
		})
	}
}

func triesTheForm(v *visitor) {
	v.follow("Try it")
	v.sees("$0.02 per call")
	v.follow("Add to stops")
	v.typeInto(v.page.MustElement("#input-1-1-0"), "北京")
	v.typeInto(v.page.MustElement("#input-1-1-1"), "0")
	v.follow("Remove stops 1")
	v.pick("Voucher")
	v.typeInto(v.page.MustElement("#input-2-1"), "12345678901234567890")
	v.follow("Run")
	require.Contains(v.t, v.text("#input-1-0-1-note"), "This must be at least 1.")

	v.typeInto(v.page.MustElement("#input-1-0-1"), "3")
	v.pressEnter()
	result := v.text("#result code")
	require.JSONEq(v.t, `{"traveller": "O'Neil \"$HOME\"\n李", "stops": [{"city": "北京", "nights": 3}], "pay": 12345678901234567890}`, result)
	require.Contains(v.t, result, "12345678901234567890")
	v.resize(390, 844)
	v.until("document.documentElement.scrollWidth <= innerWidth")
}

// typeInto replaces a field's text. Unlike fill, it waits for no animation frame, which a page without scripts never reports.
func (v *visitor) typeInto(field *rod.Element, text string) {
	v.t.Helper()
	_, err := field.Eval(`() => { this.focus(); this.select() }`)
	v.check(err, "entering a field")
	v.check(v.page.InsertText(text), "typing "+text)
}

func (v *visitor) pressEnter() {
	v.t.Helper()
	v.leadsOn(func() { v.check(v.page.Keyboard.Type(input.Enter), "pressing Enter") })
}

// pick clicks the tab with these words.
func (v *visitor) pick(words string) {
	v.t.Helper()
	_, err := v.page.Eval(`words => [...document.querySelectorAll(".switch > label")].find(e => e.innerText === words).click()`, words)
	v.check(err, "picking "+words)
}

// runsSnippet gives the snippet that is in view to an interpreter, and returns what that printed.
func (v *visitor) runsSnippet(interpreter string) string {
	v.t.Helper()
	code, err := v.page.Eval(`() => [...document.querySelectorAll(".snippets code")].find(e => e.checkVisibility()).textContent`)
	v.check(err, "reading the snippet")
	command := exec.CommandContext(v.t.Context(), interpreter, "-c", code.Value.Str())
	command.Env = append(command.Environ(), "no_proxy=127.0.0.1", "PYTHONUTF8=1")
	out, err := command.CombinedOutput()
	require.NoError(v.t, err, "%s", out)
	return string(out)
}
