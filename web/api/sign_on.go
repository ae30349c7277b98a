package api

func (a *API) mountSignOn() {}
