package web

func mountPrivacy(public, private door) {
}
