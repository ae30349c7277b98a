package api

func (a *API) mountAccounts() {}
