package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"
)

// patience bounds each step in the browser. It is long because the machine may be busy.
const patience = time.Minute

// startBrowser runs the machine's own Chromium until the test ends. It never downloads one.
func startBrowser(t *testing.T) *rod.Browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		var found bool
		path, found = launcher.LookPath()
		require.True(t, found, "The browser tests need Chromium or Chrome on PATH.")
	}
	process := launcher.New().Bin(path).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("hide-scrollbars").Set("disable-gpu").Set("disable-quic").Set("disable-component-update")
	address, err := process.Launch()
	require.NoError(t, err)
	t.Cleanup(func() {
		process.Kill()
		process.Cleanup()
	})
	browser := rod.New().ControlURL(address).NoDefaultDevice()
	require.NoError(t, browser.Connect())
	return browser
}

// visitor is one person at a browser, with cookies of their own. It finds things by the words on the page.
type visitor struct {
	t       *testing.T
	browser *rod.Browser
	page    *rod.Page
	origin  string
}

// newVisitor also fails the test if a script throws or a page breaks the content security policy.
func newVisitor(t *testing.T, shared *rod.Browser, origin string) *visitor {
	t.Helper()
	browser, err := shared.Incognito()
	require.NoError(t, err)
	page, err := browser.Page(proto.TargetCreateTarget{})
	require.NoError(t, err)
	v := &visitor{t: t, browser: browser, page: page, origin: origin}
	v.resize(1440, 900)

	var mu sync.Mutex
	var complaints []string
	complain := func(text string) {
		mu.Lock()
		defer mu.Unlock()
		complaints = append(complaints, text)
	}
	go page.EachEvent(func(e *proto.RuntimeExceptionThrown) {
		complain(e.ExceptionDetails.Text + " " + e.ExceptionDetails.Exception.Description)
	}, func(e *proto.LogEntryAdded) {
		if e.Entry.Source == proto.LogLogEntrySourceSecurity {
			complain(e.Entry.Text)
		}
	})()
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		require.Empty(t, complaints)
	})
	return v
}

func (v *visitor) check(err error, doing string) {
	v.t.Helper()
	if err != nil {
		shown, _ := v.page.Timeout(patience).Eval(`() => location.href + "\n" + document.body.innerText`)
		require.NoError(v.t, err, "%s, on this page: %v", doing, shown)
	}
}

func (v *visitor) resize(width, height int) {
	v.t.Helper()
	v.check(v.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: height, DeviceScaleFactor: 1}), "resizing")
}

// open goes to a path of the portal, or to a whole address.
func (v *visitor) open(address string) {
	v.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = v.origin + address
	}
	v.leadsOn(func() { v.check(v.page.Timeout(patience).Navigate(address), "opening "+address) })
}

// leadsOn does something that loads a page, and waits for that page.
func (v *visitor) leadsOn(act func()) {
	v.t.Helper()
	page := v.page.Timeout(patience)
	loaded := page.WaitEvent(&proto.PageLoadEventFired{})
	act()
	loaded()
	v.check(page.GetContext().Err(), "waiting for the next page")
}

// control finds the visible link or button with these words, preferring an open dialog, then the page, then the shell.
func (v *visitor) control(words string) *rod.Element {
	v.t.Helper()
	element, err := v.page.Timeout(patience).ElementByJS(rod.Eval(`words =>
		[":popover-open", "main", "body"]
			.flatMap(scope => [...document.querySelectorAll(scope + " :is(a, button, summary)")])
			.find(e => e.checkVisibility() && (e.ariaLabel ?? e.innerText).split("\n").some(line => line.trim() === words)) ?? null`, words))
	v.check(err, "looking for "+words)
	return element
}

// press clicks something that changes the page in place.
func (v *visitor) press(words string) {
	v.t.Helper()
	// Element.Click waits for ever on a link that is stretched over its card, so use the mouse.
	at, err := v.control(words).Eval(`() => {
		this.scrollIntoView({block: "nearest"})
		const box = this.getClientRects()[0]
		return {x: box.x + box.width / 2, y: box.y + box.height / 2}
	}`)
	v.check(err, "finding where "+words+" is")
	v.check(v.page.Mouse.MoveTo(proto.Point{X: at.Value.Get("x").Num(), Y: at.Value.Get("y").Num()}), "pointing at "+words)
	v.check(v.page.Mouse.Click(proto.InputMouseButtonLeft, 1), "clicking "+words)
}

// follow clicks a link or button that leads to a page.
func (v *visitor) follow(words string) {
	v.t.Helper()
	v.leadsOn(func() { v.press(words) })
}

func (v *visitor) field(label string) *rod.Element {
	v.t.Helper()
	element, err := v.page.Timeout(patience).ElementByJS(rod.Eval(`label =>
		[...document.querySelectorAll("main :is(input, select, textarea)"), ...document.querySelectorAll(".top input")]
			.find(e => e.ariaLabel === label || e.labels?.[0]?.innerText.replace("(optional)", "").trim() === label) ?? null`, label))
	v.check(err, "looking for the field "+label)
	return element
}

func (v *visitor) fill(label, text string) {
	v.t.Helper()
	field := v.field(label)
	v.check(field.SelectAllText(), "clearing "+label)
	v.check(field.Input(text), "filling in "+label)
}

func (v *visitor) choose(label, option string) {
	v.t.Helper()
	v.check(v.field(label).Select([]string{option}, true, rod.SelectorTypeText), "choosing "+option)
}

func (v *visitor) attach(label, path string) {
	v.t.Helper()
	v.check(v.field(label).SetFiles([]string{path}), "attaching "+path)
}

// download clicks a link and returns the file that the browser saved.
func (v *visitor) download(words string) string {
	v.t.Helper()
	dir := v.t.TempDir()
	saved := v.browser.Timeout(patience).WaitDownload(dir)
	v.press(words)
	file := saved()
	require.NotNil(v.t, file, "nothing was downloaded")
	content, err := os.ReadFile(filepath.Join(dir, file.GUID))
	require.NoError(v.t, err)
	return string(content)
}

func (v *visitor) text(selector string) string {
	v.t.Helper()
	element, err := v.page.Timeout(patience).Element(selector)
	v.check(err, "looking for "+selector)
	text, err := element.Text()
	v.check(err, "reading "+selector)
	return text
}

// sees waits until the page shows each of the texts.
func (v *visitor) sees(texts ...string) {
	v.t.Helper()
	for _, text := range texts {
		v.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
}

// until waits for a JavaScript expression to be true.
func (v *visitor) until(expression string) {
	v.t.Helper()
	v.check(v.page.Timeout(patience).Wait(rod.Eval("() => "+expression)), "waiting for "+expression)
}
