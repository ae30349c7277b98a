package web

func mountSignOn(public, private door) {
}
