package demo

// SignIn is one of the demo's accounts. Team is empty for a role in the organisation.
type SignIn struct {
	Name, Email, Password string
	Role, Team            string
}

// SignIns lists an account for each role, for the sign-in page to offer.
func (d *Demo) SignIns() []SignIn {
	all := make([]SignIn, len(signIns))
	for i, p := range signIns {
		all[i] = SignIn{Name: p.name, Email: p.email, Password: d.credentials.Password, Role: p.role, Team: p.team}
	}
	return all
}
