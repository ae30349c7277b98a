package web

func mountRoles(public, private door) {
}
