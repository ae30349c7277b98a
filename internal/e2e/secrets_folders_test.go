package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

const folderReader = `import os
def execute(input_data):
    return {"files": os.listdir("/folders/reports") if os.path.isdir("/folders/reports") else None}
`

func grantFolder(c *st.Client, skill, name, path string) *st.Reply {
	return c.Do(http.MethodPut, "/skills/"+skill+"/folders/"+name, st.Object{"path": path})
}

func TestAFolderIsSeenOnlyWhileItsGrantHolds(t *testing.T) {
	admin := st.Start(t)
	agent := admin.Market(st.Spec("reader", "1.0.0", ""), folderReader, "1")
	owner := admin.Member("maker", "owner")
	admin.Team("heir")
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	reports, link := filepath.Join(root, "报告 2026"), filepath.Join(root, "link")
	require.NoError(t, os.CopyFS(reports, os.DirFS("../../policies")))
	require.NoError(t, os.Symlink(reports, link))
	files := func() string { return agent.Invoke("reader", st.Object{}).Want(http.StatusOK).At("data.files") }

	require.Equal(t, "null", files())
	require.Equal(t, reports, grantFolder(admin.Client, "reader", "reports", link+"/").Want(http.StatusOK).At("path"))
	require.Contains(t, files(), "policy.csv")
	require.Contains(t, owner.Get("/notifications").Body, "reader can now read /folders/reports")

	admin.Post("/skills/reader/handover", st.Object{"team": "heir"}).Want(http.StatusOK)
	require.Equal(t, "null", files(), "the new team was never trusted with it")
	require.Equal(t, "true", admin.Get("/folders").At("items.0.suspended"))
	grantFolder(admin.Client, "reader", "reports", reports).Want(http.StatusOK)
	require.Contains(t, files(), "policy.csv")

	grantFolder(admin.Client, "reader", "reports", reports).Want(http.StatusOK)
	require.NoError(t, os.Rename(reports, reports+" old"))
	require.NoError(t, os.Symlink(t.TempDir(), reports))
	require.Contains(t, agent.Invoke("reader", st.Object{}).WantError(http.StatusServiceUnavailable, "UNAVAILABLE").Body, "no longer where it was granted")

	admin.Do(http.MethodDelete, "/skills/reader/folders/reports", nil).Want(http.StatusNoContent)
	require.Equal(t, "null", files())
	require.Subset(t, admin.Get("/audit").Each("items", "action"), []string{"folder.grant", "folder.withdraw"})
}

func TestAFolderThatIsNotSafeToShowIsRefused(t *testing.T) {
	admin := st.Start(t)
	admin.Market(st.Spec("reader", "1.0.0", ""), folderReader, "")
	data, link := admin.Setup.Data, filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(data, link))
	require.NoError(t, os.Mkdir(filepath.Join(data, "inner"), 0o700))
	for path, why := range map[string]string{
		"": "missing", "reports": "whole path", data + "/none": "no folder", data + "/secret.key": "not a folder",
		data: "data folder", data + "/inner": "data folder", data + "/..": "data folder", link: "data folder",
		"/": "/proc", "/proc/self": "/proc", "/sys": "/sys", "/dev": "/dev",
	} {
		require.Contains(t, grantFolder(admin.Client, "reader", "reports", path).WantError(http.StatusBadRequest, "INVALID_REQUEST").At("error_message"), why, path)
	}
	require.Equal(t, "/name", grantFolder(admin.Client, "reader", ".hidden", t.TempDir()).Want(http.StatusBadRequest).At("details.0.path"))
	admin.Publish("maker", keyedSpec(t), "").Want(http.StatusCreated)
	require.Contains(t, grantFolder(admin.Client, "keyed", "reports", t.TempDir()).Want(http.StatusBadRequest).Body, "Only a Python skill")
	require.Equal(t, "[]", admin.Get("/folders").At("items"))
}
