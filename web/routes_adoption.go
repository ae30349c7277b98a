package web

func mountAdoption(public, private door) {
}
