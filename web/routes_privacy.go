package web

import "skillyard/views"

func mountPrivacy(_, private door) {
	private.page(views.PrivacyURL, showPrivacy)
	private.form(views.PrivacyURL+"/retention", showPrivacy, setRetention)
	private.form(views.PrivacyURL+"/erasures", showPrivacy, erase)
	private.form(views.PrivacyURL+"/marks", showPrivacy, traceMark)
	private.form(views.PrivacyURL+"/log", showPrivacy, downloadPrivacyLog)
	private.form("/teams/:team/privacy", inTeam(showPrivacy), inTeam(erase))
}
