package openid

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Person is what the provider says of someone.
type Person struct {
	Subject, Name, Email string
	EmailVerified        bool
	Groups               []string
}

type claims map[string]any

func (c claims) text(name string) string {
	value, _ := c[name].(string)
	return value
}

func (c claims) hasMail() bool { return c.text("email") != "" && c["email_verified"] != nil }

// at finds a claim by its name, which may hold dots, or else by a path such as realm_access.roles.
func (c claims) at(path string) any {
	if value, ok := c[path]; ok {
		return value
	}
	first, rest, _ := strings.Cut(path, ".")
	if inner, ok := c[first].(map[string]any); ok {
		return claims(inner).at(rest)
	}
	return nil
}

// personOf reads the ID token's claims, and userinfo's for what they lack.
func personOf(token, info claims, groupsClaim string) (Person, error) {
	// An address and the word that it is verified must come from the same place.
	mail := token
	if !token.hasMail() && info.hasMail() {
		mail = info
	}
	person := Person{
		Subject: token.text("sub"), Name: cmp.Or(token.text("name"), info.text("name")),
		Email: mail.text("email"), EmailVerified: mail["email_verified"] == true || mail["email_verified"] == "true",
	}
	groups := token.at(groupsClaim)
	if groups == nil {
		groups = info.at(groupsClaim)
	}
	switch groups := groups.(type) {
	case nil:
		// Taking this for "no groups" would strip someone of their roles.
		if elsewhere, _ := token["_claim_names"].(map[string]any); elsewhere[groupsClaim] != nil {
			return person, claimError(fmt.Sprintf("the claim %q was left out as too long; have the provider send only the groups that are mapped", groupsClaim))
		}
	case string:
		person.Groups = []string{groups}
	case []any:
		for _, group := range groups {
			switch group := group.(type) {
			case string:
				person.Groups = append(person.Groups, group)
			case float64:
				person.Groups = append(person.Groups, strconv.FormatFloat(group, 'f', -1, 64))
			default:
				return person, claimError(fmt.Sprintf("the claim %q is not a list of names", groupsClaim))
			}
		}
	default:
		return person, claimError(fmt.Sprintf("the claim %q is not a list of names", groupsClaim))
	}
	return person, nil
}
