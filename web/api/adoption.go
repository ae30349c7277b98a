package api

func (a *API) mountAdoption() {}
