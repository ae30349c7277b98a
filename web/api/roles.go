package api

func (a *API) mountRoles() {}
