package web

import "skillyard/views"

func mountPrivacy(_, private door) {
	private.page(views.PrivacyURL, showPrivacy)
	private.result(views.PrivacyURL+"/retention", views.PrivacyURL, setRetention)
	private.result(views.PrivacyURL+"/erasures", views.PrivacyURL, erase)
	private.result(views.PrivacyURL+"/marks", views.PrivacyURL, traceMark)
	private.result(views.PrivacyURL+"/log", views.PrivacyURL, downloadPrivacyLog)
	private.form("/teams/:team/privacy", inTeam(showPrivacy), inTeam(erase))
}
