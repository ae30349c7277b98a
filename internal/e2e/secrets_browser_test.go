package e2e_test

import (
	"encoding/base64"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
	"skillyard/internal/vault"
)

func TestBrowserKeepsSecretsKeysAndFolders(t *testing.T) {
	before := st.Start(t)
	before.Team("maker")
	before.Publish("maker", st.Spec("quarterly_report", "1.0.0", "required_env_vars: [CERTIFICATE, REPORTS_BASE_URL, WAREHOUSE_PASSWORD]"),
		"def execute(input_data):\n    return {}\n").Want(http.StatusCreated)
	before.Do(http.MethodPut, "/teams/maker/secrets/OLD_TOKEN", st.Object{"value": "s3cret"}).Want(http.StatusOK)
	s := st.Start(t, func(setup *st.Setup) {
		*setup = before.Setup
		setup.SecretKey = []string{base64.StdEncoding.EncodeToString(vault.NewKey())}
	})
	link := s.Post("/users", st.Object{"email": "keeper@example.com", "name": "Test Admin", "role": "admin"}).Want(http.StatusCreated).At("password_url")
	admin := newVisitor(t, startBrowser(t), s.URL)
	admin.open(link)
	admin.fill("Password", chosenPassword)
	admin.follow("Save and sign in")

	admin.open("/teams/maker/secrets")
	admin.sees("Missing", "CERTIFICATE", "quarterly_report")
	admin.follow("Set")
	admin.fill("Value", "s3cret\nlines\n")
	admin.follow("Save")
	admin.sees("CERTIFICATE is saved")
	admin.fill("Name", "not a name")
	admin.fill("Value", "s3cret")
	admin.follow("Save")
	admin.sees("A name is up to 100")
	admin.until(`!document.documentElement.outerHTML.includes("s3cret")`)
	admin.fill("Name", "REPORTS_BASE_URL")
	admin.fill("Value", "https://reports.example.com/<b>quarterly</b>")
	admin.choose("Kind", "Plain setting")
	admin.follow("Save")
	admin.sees("https://reports.example.com/<b>quarterly</b>")
	admin.press("Delete")
	admin.sees("Calls to quarterly_report fail")
	admin.follow("Delete")
	admin.sees("CERTIFICATE is deleted")

	admin.follow("Keys and folders")
	admin.fill("Python skill", "quarterly_report")
	admin.fill("Path on the server", s.Setup.Data)
	admin.fill("Name", "reports")
	admin.follow("Grant folder")
	admin.sees("data folder")
	admin.fill("Path on the server", t.TempDir())
	admin.follow("Grant folder")
	admin.sees("can now read /folders/reports", "Older, still needed")
	admin.follow("Seal all under the current key")
	admin.sees("Sealed 1 secret", "Older, seals no secret")
	admin.press("Withdraw")
	admin.follow("Withdraw")
	require.Contains(t, admin.text("main"), "No folders are granted")
}
