package api

func (a *API) mountPrivacy() {}
