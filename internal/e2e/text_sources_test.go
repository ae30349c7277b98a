package e2e

import (
	"path/filepath"

	"skillyard/internal/origin/origintest"
	st "skillyard/internal/servertest"
)

func (tr *textTrial) fillSources() {
	folder := filepath.Join(tr.t.TempDir(), oneLine("source_folder"))
	origintest.Write(tr.t, folder, map[string]string{oneLine("source_file") + "/skill.yaml": "name: ["})
	tr.send(tr.admin, "POST /source-folders", st.Object{"team": "maker", "path": folder})
	id := tr.send(tr.maker, "POST /teams/{team}/sources", st.Object{"kind": "folder", "path": folder}, "maker").At("id")
	tr.send(tr.maker, "PUT /teams/{team}/sources/{id}", st.Object{"path": folder}, "maker", id)
	awaitSource(tr.t, tr.maker, sourcesPath+"/"+id, "state", "failing")
}
