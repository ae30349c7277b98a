package web

import (
	"strings"

	"skillyard/views"
	"skillyard/views/ui"
)

func showKeysAndFolders(v *visit) (err error) {
	page := views.KeysAndFoldersPage{Form: v.form}
	if page.Keys, err = v.app.Environment.Keys(v.ctx, v.actor); err != nil {
		return err
	}
	if page.Folders, err = v.app.Environment.Folders(v.ctx, v.actor); err != nil {
		return err
	}
	if page.Folders, page.Pages, err = pageOf(v, "cursor", page.Folders); err != nil {
		return err
	}
	return v.page("Keys and folders", views.KeysAndFolders(page))
}

func rotateSecrets(v *visit) error {
	done, err := v.app.Environment.Rotate(v.ctx, v.actor)
	message := "Sealed " + ui.Plural(done.Resealed, "secret") + " under the current key."
	if done.Unreadable > 0 {
		message += " Left " + ui.Plural(done.Unreadable, "secret") + " that this server cannot open."
	}
	return v.finish(err, views.KeysAndFoldersURL, message)
}

func grantFolder(v *visit) error {
	folder, err := v.app.Environment.GrantFolder(v.ctx, v.actor, strings.TrimSpace(v.FormValue("skill")), v.FormValue("name"), v.FormValue("path"))
	if err != nil {
		return v.refuse(err, showKeysAndFolders)
	}
	return v.finish(nil, views.KeysAndFoldersURL, folder.Skill+" can now read /folders/"+folder.Name+".")
}

func withdrawFolder(v *visit) error {
	err := v.app.Environment.WithdrawFolder(v.ctx, v.actor, v.FormValue("skill"), v.FormValue("name"))
	return v.finish(err, views.KeysAndFoldersURL, "The folder is withdrawn.")
}
