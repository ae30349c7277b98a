package remote

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

// Hiding a shorter value, such as the 2 of v=2, would garble the message.
const minSecretLength = 6

// Hide removes the access token, the team's secrets, and the endpoint's query and password from
// what an endpoint answered, since error pages like to repeat them. Call it before clipping.
func (c Credentials) Hide(answer string) string {
	secrets := []string{c.endpoint.RawQuery, c.basic}
	for pair := range strings.SplitSeq(c.endpoint.RawQuery, "&") {
		_, value, _ := strings.Cut(pair, "=")
		decoded, _ := url.QueryUnescape(value)
		secrets = append(secrets, value, decoded)
	}
	if user := c.endpoint.User; user != nil {
		password, _ := user.Password()
		pair := user.Username() + ":" + password
		secrets = append(secrets, user.Username(), password, pair, base64.StdEncoding.EncodeToString([]byte(pair)))
	}
	if c.environment != nil {
		for _, name := range c.environment.Secret {
			secrets = append(secrets, c.environment.Variables[name], url.QueryEscape(c.environment.Variables[name]))
		}
	}
	secrets = slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < minSecretLength })
	if c.token.Token != nil {
		token := c.token.AccessToken
		secrets = append(secrets, token, url.QueryEscape(token), strings.ReplaceAll(token, "/", `\/`))
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		answer = strings.ReplaceAll(answer, secret, "[hidden]")
	}
	return answer
}
